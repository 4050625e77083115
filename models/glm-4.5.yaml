version: 1
source: config.json of zai-org/GLM-4.5
hidden: 5120
vocab: 151552
mtp_layers: 1
max_context: 131072
blocks:
  - count: 3
    attention: {heads: 96, kv_heads: 8, head_dim: 128, bias: qkv, qk_norm: head}
    mlp: {width: 12288}
    leading: true
  - count: 89
    attention: {heads: 96, kv_heads: 8, head_dim: 128, bias: qkv, qk_norm: head}
    experts: {count: 160, top_k: 8, width: 1536, shared_width: 1536}
