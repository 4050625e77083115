version: 1
name: stored-model
source: Made up
assumption: Every kind of block is here
warnings: [No such model exists]
hidden: 1024
vocab: 1000
tied_embeddings: true
learned_positions: 512
norm_vectors: 2
max_context: 32k
mtp_layers: 1
block_scaled_fp8: true
narrow_attention: true
checkpoint: {attention: bf16, mlp: fp8, shared_experts: fp8, experts: mxfp4, kv_cache: fp8, math: fp8}
blocks:
  - count: 2
    leading: true
    parallel: true
    norm_vectors: 1
    attention:
      heads: 8
      kv_heads: 2
      head_dim: 128
      window: 256
      chunked: true
      output_gate: true
      sinks: true
      bias: qkv
      qk_norm: head
    mlp: {width: 4096, gated: false, bias: true}
  - count: 3
    latent_attention:
      heads: 8
      q_rank: 256
      kv_rank: 128
      nope_dim: 64
      rope_dim: 32
      v_dim: 64
      indexer: {heads: 4, head_dim: 32, top_k: 512}
    experts:
      {count: 8, top_k: 2, width: 512, gated: true, bias: true, shared_width: 256, shared_gate: true}
  - count: 1
    recurrent: {rule: mamba2, heads: 8, head_dim: 64, key_heads: 2, state_dim: 16, conv_kernel: 3}
