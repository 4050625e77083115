version: 1
source: The shape of meta-llama/Llama-2-13b-hf, checked only against its published 13B parameters
hidden: 5120
vocab: 32000
max_context: 4096
blocks:
  - count: 40
    attention: {heads: 40, kv_heads: 40, head_dim: 128}
    mlp: {width: 13824}
