# NVIDIA's entry on one server (github.com/mlcommons/training_results_v4.1).
version: 1
title: BERT on 8 H100s
model: bert-large
system: h100-sxm
gpus: 8
framework: mlperf
precision: fp8
global_batch: 768
assumptions:  # tools/workloads.py prints the fitted ones.
  scenario.kernel_speed:
    title: BERT's kernel speed
    value: 2.27
    source: Fitted to three Hopper runs
  scenario.step_overhead:
    title: BERT's fixed time a step
    value: 40.43 ms
    source: Fitted to three Hopper runs
