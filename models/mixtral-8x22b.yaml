version: 1
source: config.json of mistralai/Mixtral-8x22B-v0.1
hidden: 6144
vocab: 32000
max_context: 65536
blocks:
  - count: 56
    attention: {heads: 48, kv_heads: 8, head_dim: 128}
    experts: {count: 8, top_k: 2, width: 16384}
