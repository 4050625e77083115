# NVIDIA's entry 5.0-0014 (github.com/mlcommons/training_results_v5.0).
version: 1
title: 512 H100s at FP8
model: llama-3.1-405b
system: h100-sxm
gpus: 512
framework: mlperf
as_of: 2025-04
precision: fp8
seq_len: 8192
global_batch: 1152
tp: 8
cp: 2
pp: 8
virtual_stages: 8
micro_batch: 1
sharding: zero1
recompute: none
set:
  model.vocab: 32000  # The benchmark's tokenizer.
  costs.usd_per_gpu_hour: 2.00  # Retail rental in 2026, as SemiAnalysis estimates it.
