version: 1
source: config.json of meta-llama/Llama-2-70b-hf
hidden: 8192
vocab: 32000
max_context: 4096
blocks:
  - count: 80
    attention: {heads: 64, kv_heads: 8, head_dim: 128}
    mlp: {width: 28672}
