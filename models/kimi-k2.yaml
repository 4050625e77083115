version: 1
source: config.json of moonshotai/Kimi-K2-Instruct
hidden: 7168
vocab: 163840
max_context: 131072
blocks:
  - count: 1
    latent_attention: &attention
      {heads: 64, q_rank: 1536, kv_rank: 512, nope_dim: 128, rope_dim: 64, v_dim: 128}
    mlp: {width: 18432}
    leading: true
  - count: 60
    latent_attention: *attention
    experts: {count: 384, top_k: 8, width: 2048, shared_width: 2048}
checkpoint: {attention: fp8-block, mlp: fp8-block, shared_experts: fp8-block, experts: fp8-block}
block_scaled_fp8: true
