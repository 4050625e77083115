# NVIDIA's entry on one server (github.com/mlcommons/training_results_v4.1).
version: 1
title: RetinaNet on 8 H100s
model: retinanet
system: h100-sxm
gpus: 8
framework: mlperf
global_batch: 256
assumptions:  # tools/workloads.py prints the fitted ones.
  scenario.kernel_speed:
    title: RetinaNet's kernel speed
    value: 0.73
    source: Fitted to three Hopper runs
  scenario.step_overhead:
    title: RetinaNet's fixed time a step
    value: 2.1 ms
    source: Fitted to three Hopper runs
