version: 1
source: config.json of Qwen/Qwen3-4B
hidden: 2560
vocab: 151936
tied_embeddings: true
max_context: 40960
blocks:
  - count: 36
    attention: {heads: 32, kv_heads: 8, head_dim: 128, qk_norm: head}
    mlp: {width: 9728}
block_scaled_fp8: true
