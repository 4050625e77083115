version: 1
source: >-
  github.com/xai-org/grok-1, run.py, for the layers, hidden size, heads, experts, widening factor
  and vocabulary; checked against its published 314B parameters
assumption: >-
  Tied embeddings, four norms a layer and the 8,192-token context are assumed. So are gated experts
  of 2/3 x the widening factor of 8 x the hidden size, which the parameter count bears out.
hidden: 6144
vocab: 131072
tied_embeddings: true
max_context: 8192
blocks:
  - count: 64
    attention: {heads: 48, kv_heads: 8, head_dim: 128}
    experts: {count: 8, top_k: 2, width: 32768}
    norm_vectors: 4
