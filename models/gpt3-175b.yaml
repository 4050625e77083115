version: 1
source: arXiv 2005.14165, Table 2.1, with the vocabulary padded as in arXiv 2104.04473
hidden: 12288
vocab: 51200
tied_embeddings: true
learned_positions: 2048
max_context: 2048
norm_vectors: 2
blocks:
  - count: 96
    attention: {heads: 96, kv_heads: 96, head_dim: 128, bias: all}
    mlp: {width: 49152, gated: false, bias: true}
    norm_vectors: 4
