version: 1
source: >-
  The shape of Cohere's c4ai-command-r-plus, checked only against its published 104B parameters
hidden: 12288
vocab: 256000
tied_embeddings: true
max_context: 131072
blocks:
  - count: 64
    attention: {heads: 96, kv_heads: 8, head_dim: 128, qk_norm: layer}
    mlp: {width: 33792}
    parallel: true
    norm_vectors: 1
