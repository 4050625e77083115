version: 1
source: config.json of openai/gpt-oss-120b
hidden: 2880
vocab: 201088
max_context: 131072
blocks:
  - count: 18
    attention: {heads: 64, kv_heads: 8, head_dim: 64, window: 128, sinks: true, bias: all}
    experts: {count: 128, top_k: 4, width: 2880, bias: true}
  - count: 18
    attention: {heads: 64, kv_heads: 8, head_dim: 64, sinks: true, bias: all}
    experts: {count: 128, top_k: 4, width: 2880, bias: true}
checkpoint: {experts: mxfp4}
