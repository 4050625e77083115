version: 1
source: config.json of Qwen/Qwen3-32B
hidden: 5120
vocab: 151936
max_context: 40960
blocks:
  - count: 64
    attention: {heads: 64, kv_heads: 8, head_dim: 128, qk_norm: head}
    mlp: {width: 25600}
block_scaled_fp8: true
