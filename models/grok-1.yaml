version: 1
source: github.com/xai-org/grok-1, run.py; checked against its published 314B parameters
hidden: 6144
vocab: 131072
tied_embeddings: true
max_context: 8192
blocks:
  # A widening factor of 8 gives gated experts of 2/3 x 8 x 6144.
  - count: 64
    attention: {heads: 48, kv_heads: 8, head_dim: 128}
    experts: {count: 8, top_k: 2, width: 32768}
    norm_vectors: 4
