version: 1
source: config.json of Qwen/Qwen3-235B-A22B
hidden: 4096
vocab: 151936
max_context: 40960
blocks:
  - count: 94
    attention: {heads: 64, kv_heads: 4, head_dim: 128, qk_norm: head}
    experts: {count: 128, top_k: 8, width: 1536}
block_scaled_fp8: true
