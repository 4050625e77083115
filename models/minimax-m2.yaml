version: 1
source: config.json of MiniMaxAI/MiniMax-M2
hidden: 3072
vocab: 200064
mtp_layers: 3
max_context: 196608
blocks:
  - count: 62
    attention: {heads: 48, kv_heads: 8, head_dim: 128, qk_norm: layer}
    experts: {count: 256, top_k: 8, width: 1536}
checkpoint: {attention: fp8-block, mlp: fp8-block, shared_experts: fp8-block, experts: fp8-block}
block_scaled_fp8: true
