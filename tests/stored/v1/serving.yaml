version: 1
title: Stored serving
model: llama-3.1-8b
system: ./system.yaml
owner: ./owner.yaml
engine: ./engine.yaml
as_of: 2026-01
gpus: 8
isl: 2k
osl: 256
prefix_hit_rate: 25%
weights: fp8
dense_weights: fp8
expert_weights: fp8
kv_cache: bf16
math: fp8
draft_tokens: 2
acceptance_rate: 0.7
draft_model: llama-3.2-1b
max_ttft: 2 s
min_tok_s_per_user: 10
mode: disaggregated
tp: 2
pp: 1
ep: 1
attention_dp: 1
dp: 2
redundant_experts: 0
overlap: false
concurrency: 16
prefill_chunk: 4k
prefill_system: ./system.yaml
prefill_tp: 1
prefill_pp: 1
prefill_ep: 1
prefill_attention_dp: 1
prefill_dp: 3
prefill_redundant_experts: 0
prefill_overlap: false
input_price: 0.1
output_price: 0.4
cached_price: 0.02
set: {costs.usd_per_gpu_hour: 4}
assumptions:
  gpu.hbm_capacity: {title: Memory, value: 100 GB, source: Made up, sweep: [100 GB, 200 GB]}
