version: 1
source: config.json of meta-llama/Llama-3.1-405B
hidden: 16384
vocab: 128256
max_context: 131072
blocks:
  - count: 126
    attention: {heads: 128, kv_heads: 8, head_dim: 128}
    mlp: {width: 53248}
