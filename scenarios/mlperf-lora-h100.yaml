# NVIDIA's entry on one server (github.com/mlcommons/training_results_v4.1).
version: 1
title: LoRA on 8 H100s
model: llama-2-70b
system: h100-sxm
gpus: 8
framework: mlperf
as_of: 2024-09
task: lora
precision: fp8
fp8_attention: true
seq_len: 8192
global_batch: 8
tp: 4
cp: 1
pp: 1
micro_batch: 1
sharding: zero1
recompute: none
