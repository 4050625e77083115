# NVIDIA's entry 5.1-0060 (github.com/mlcommons/training_results_v5.1).
version: 1
extends: mlperf-405b-gb200-nvfp4
title: 512 GB300s at NVFP4
system: gb300-nvl72
tp: 2
set:
  costs.usd_per_gpu_hour: 5.00  # From the same estimate as the H100's.
