version: 1
extends: deepseek-v3
source: config.json of deepseek-ai/DeepSeek-V3.2
blocks:
  - count: 3
    latent_attention: &attention
      {heads: 128, q_rank: 1536, kv_rank: 512, nope_dim: 128, rope_dim: 64, v_dim: 128,
       indexer: {heads: 64, head_dim: 128, top_k: 2048}}
    mlp: {width: 18432}
    leading: true
  - count: 58
    latent_attention: *attention
    experts: {count: 256, top_k: 8, width: 2048, shared_width: 2048}
