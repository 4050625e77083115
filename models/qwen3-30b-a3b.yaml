version: 1
source: config.json of Qwen/Qwen3-30B-A3B
hidden: 2048
vocab: 151936
max_context: 40960
blocks:
  - count: 48
    attention: {heads: 32, kv_heads: 4, head_dim: 128, qk_norm: head}
    experts: {count: 128, top_k: 8, width: 768}
block_scaled_fp8: true
