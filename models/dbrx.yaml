version: 1
source: github.com/aws-neuron/neuronx-distributed, examples/training/dbrx
hidden: 6144
vocab: 100352
max_context: 32768
blocks:
  - count: 40
    attention: {heads: 48, kv_heads: 8, head_dim: 128}
    experts: {count: 16, top_k: 4, width: 10752}
