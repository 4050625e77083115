version: 1
source: config.json of moonshotai/Kimi-K3; the language model alone
hidden: 7168
vocab: 163840
max_context: 1048576
residual_block: 12
blocks:
  - count: 1
    recurrent: &delta {rule: kimi-delta, heads: 96, head_dim: 128, key_heads: 96, state_dim: 128}
    mlp: {width: 33792}
    leading: true
  - count: 68
    recurrent: *delta
    experts: &experts {count: 896, top_k: 16, width: 3072, shared_width: 6144, latent: 3584}
  - count: 24
    latent_attention:
      {heads: 96, q_rank: 1536, kv_rank: 512, nope_dim: 128, rope_dim: 64, v_dim: 128, output_gate: true}
    experts: *experts
checkpoint: {experts: mxfp4}
