version: 1
source: config.json of mistralai/Mistral-7B-v0.1
hidden: 4096
vocab: 32000
max_context: 32768
blocks:
  - count: 32
    attention: {heads: 32, kv_heads: 8, head_dim: 128, window: 4096}
    mlp: {width: 14336}
