# NVIDIA's entry 5.0-0067 (github.com/mlcommons/training_results_v5.0).
version: 1
extends: mlperf-405b-h100
title: 512 GB200s at FP8
system: gb200-nvl72
global_batch: 896
tp: 4
set:
  costs.usd_per_gpu_hour: 4.00  # From the same estimate as the H100's.
