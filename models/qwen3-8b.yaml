version: 1
source: config.json of Qwen/Qwen3-8B
hidden: 4096
vocab: 151936
max_context: 40960
blocks:
  - count: 36
    attention: {heads: 32, kv_heads: 8, head_dim: 128, qk_norm: head}
    mlp: {width: 12288}
block_scaled_fp8: true
