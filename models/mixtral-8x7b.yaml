version: 1
source: config.json of mistralai/Mixtral-8x7B-v0.1
hidden: 4096
vocab: 32000
max_context: 32768
blocks:
  - count: 32
    attention: {heads: 32, kv_heads: 8, head_dim: 128}
    experts: {count: 8, top_k: 2, width: 14336}
