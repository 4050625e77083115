# NVIDIA's entry 5.1-0072 (github.com/mlcommons/training_results_v5.1).
version: 1
extends: mlperf-405b-gb200
title: 512 GB200s at NVFP4
as_of: 2025-10
precision: nvfp4
global_batch: 1152
