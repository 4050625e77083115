version: 1
source: config.json of meta-llama/Llama-3.1-70B-Instruct
hidden: 8192
vocab: 128256
max_context: 131072
blocks:
  - count: 80
    attention: {heads: 64, kv_heads: 8, head_dim: 128}
    mlp: {width: 28672}
