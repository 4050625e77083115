version: 1
name: stored-engine
source: Made up
weights_only: false
extends: vllm
purpose: both
gemm:
  - {engine: vllm, architecture: blackwell, for: bf16, floor: 3 us, bandwidth_share: 0.8, flops_share: 0.7}
decode_attention: {for: gqa-bf16, floor: 10 us}
prefill_attention: {flops_share: 0.5}
moe: {bandwidth_share: 0.7}
collective: {for: all_reduce, small_floor: 9 us}
copy: {hbm_share: 0.8}
network: {for: roce, link_share: 0.9}
exchange: {floor: 15 us}
serving:
  - {step_overhead: 1.2 ms, max_batch: 48, source: Made up}
training: {matmul_speed: 0.8}
evidence:
  systems: {serving: [h100-sxm]}
  serving:
    model_sizes: [8030261248]
    features: [bf16 weights]
    releases:
      vllm: {first: 2025-10, last: 2026-03, typical: 2025-12, versions: {"0.10": 2025-10}}
  spreads:
    aggregated tpot_ms: &spread
      {known: [0.5, 2], new_model: [0.5, 2], new_gpu: [0.5, 2], new_architecture: [0.5, 2]}
    aggregated ttft_ms: *spread
    aggregated output_tok_s_per_gpu: *spread
