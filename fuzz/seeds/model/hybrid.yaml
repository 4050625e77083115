version: 1
hidden: 2048
vocab: 151936
mtp_layers: 1
max_context: 262144
blocks:
  - count: 36
    recurrent: {rule: gated-delta, heads: 32, head_dim: 128, key_heads: 16, state_dim: 128}
    experts: {count: 512, top_k: 10, width: 512, shared_width: 512, shared_gate: true}
  - count: 12
    attention: {heads: 16, kv_heads: 2, head_dim: 256, output_gate: true, qk_norm: head}
    experts: {count: 512, top_k: 10, width: 512, shared_width: 512, shared_gate: true}
block_scaled_fp8: true
