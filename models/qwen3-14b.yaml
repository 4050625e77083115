version: 1
source: config.json of Qwen/Qwen3-14B
hidden: 5120
vocab: 151936
max_context: 40960
blocks:
  - count: 40
    attention: {heads: 40, kv_heads: 8, head_dim: 128, qk_norm: head}
    mlp: {width: 17408}
block_scaled_fp8: true
