# NVIDIA's entry on one server (github.com/mlcommons/training_results_v4.1).
version: 1
title: DLRM on 8 H100s
model: dlrm-dcnv2
system: h100-sxm
gpus: 8
framework: mlperf
global_batch: 55296
assumptions:  # tools/workloads.py prints the fitted ones.
  scenario.kernel_speed:
    title: DLRM's kernel speed
    value: 1.24
    source: Fitted to three Hopper runs
  scenario.step_overhead:
    title: DLRM's fixed time a step
    value: 0.74 ms
    source: Fitted to three Hopper runs
