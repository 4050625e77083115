version: 1
source: config.json of deepseek-ai/DeepSeek-V3
hidden: 7168
vocab: 129280
mtp_layers: 1
max_context: 163840
blocks:
  - count: 3
    latent_attention:
      {heads: 128, q_rank: 1536, kv_rank: 512, nope_dim: 128, rope_dim: 64, v_dim: 128}
    mlp: {width: 18432}
    leading: true
  - count: 58
    latent_attention:
      {heads: 128, q_rank: 1536, kv_rank: 512, nope_dim: 128, rope_dim: 64, v_dim: 128}
    experts: {count: 256, top_k: 8, width: 2048, shared_width: 2048}
checkpoint: {attention: fp8-block, mlp: fp8-block, shared_experts: fp8-block, experts: fp8-block}
block_scaled_fp8: true
