version: 1
source: config.json of meta-llama/Llama-3.2-1B-Instruct
hidden: 2048
vocab: 128256
tied_embeddings: true
max_context: 131072
blocks:
  - count: 16
    attention: {heads: 32, kv_heads: 8, head_dim: 64}
    mlp: {width: 8192}
