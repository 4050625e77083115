# NVIDIA's entry on one server (github.com/mlcommons/training_results_v4.1).
version: 1
title: R-GAT on 8 H100s
model: rgat
system: h100-sxm
gpus: 8
framework: mlperf
global_batch: 16384
host_tables: true
assumptions:  # tools/workloads.py prints the fitted ones.
  scenario.kernel_speed:
    title: R-GAT's kernel speed
    value: 0.22
    source: Fitted to three Hopper runs
  scenario.step_overhead:
    title: R-GAT's fixed time a step
    value: 9.52 ms
    source: Fitted to three Hopper runs
  model.blocks.0.positions:
    title: R-GAT's sampled nodes for each seed
    value: 1000
    source: Unpublished. A round guess from fan-outs of 15, 10 and 5 for each relation
    sweep: [500, 2000, 4000]
