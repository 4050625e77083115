version: 1
source: config.json of meta-llama/Llama-3.1-8B
hidden: 4096
vocab: 128256
max_context: 131072
blocks:
  - count: 32
    attention: {heads: 32, kv_heads: 8, head_dim: 128}
    mlp: {width: 14336}
