version: 1
source: config.json of deepseek-ai/DeepSeek-V4-Pro
hidden: 7168
vocab: 129280
max_context: 1048576
mtp_layers: 1
residual_streams: 4
blocks:
  - count: 31
    compressed_attention:
      {heads: 128, head_dim: 512, rope_dim: 64, q_rank: 1536, output_groups: 16, output_rank: 1024,
       window: 128, ratio: 128}
    experts: &experts {count: 384, top_k: 6, width: 3072, shared_width: 3072}
  - count: 30
    compressed_attention:
      {heads: 128, head_dim: 512, rope_dim: 64, q_rank: 1536, output_groups: 16, output_rank: 1024,
       window: 128, ratio: 4, indexer: {heads: 64, head_dim: 128, top_k: 1024}}
    experts: *experts
checkpoint: {attention: fp8-block, mlp: fp8-block, shared_experts: fp8-block, experts: mxfp4}
block_scaled_fp8: true
