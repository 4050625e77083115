version: 1
source: >-
  The sizes in SemiAnalysis, "Nvidia Blackwell Perf TCO Analysis", 10 April 2024, and the
  multi-query shape in github.com/ege-erdil/inference-economics
assumption: >-
  This shape was never published. It is chosen to match the reported 120 layers, 55B of attention
  and 16 experts of 111B, with one KV head and heads that divide by 64.
hidden: 12288
vocab: 100277
tied_embeddings: true
blocks:
  - count: 120
    attention: {heads: 128, kv_heads: 1, head_dim: 144}
    experts: {count: 16, top_k: 2, width: 37632, gated: false}
checkpoint: {attention: fp8, mlp: fp8, shared_experts: fp8, experts: fp8}
narrow_attention: true
