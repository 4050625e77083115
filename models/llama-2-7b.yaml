version: 1
source: config.json of meta-llama/Llama-2-7b-hf
hidden: 4096
vocab: 32000
max_context: 4096
blocks:
  - count: 32
    attention: {heads: 32, kv_heads: 32, head_dim: 128}
    mlp: {width: 11008}
