# NVIDIA's entry on one server (github.com/mlcommons/training_results_v4.1).
version: 1
title: Stable Diffusion on 8 H100s
model: stable-diffusion-v2
system: h100-sxm
gpus: 8
framework: mlperf
global_batch: 256
assumptions:  # tools/workloads.py prints the fitted ones.
  scenario.kernel_speed:
    title: Stable Diffusion's kernel speed
    value: 1.07
    source: Fitted to three Hopper runs
  scenario.step_overhead:
    title: Stable Diffusion's fixed time a step
    value: 0 ms
    source: Fitted to three Hopper runs
