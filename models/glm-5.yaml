version: 1
source: config.json of zai-org/GLM-5
hidden: 6144
vocab: 154880
mtp_layers: 1
max_context: 202752
blocks:
  - count: 3
    latent_attention: &attention
      {heads: 64, q_rank: 2048, kv_rank: 512, nope_dim: 192, rope_dim: 64, v_dim: 256,
       indexer: {heads: 32, head_dim: 128, top_k: 2048}}
    mlp: {width: 12288}
    leading: true
  - count: 75
    latent_attention: *attention
    experts: {count: 256, top_k: 8, width: 2048, shared_width: 2048}
block_scaled_fp8: true
