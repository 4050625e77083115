# NVIDIA's entry on 8 GPUs (github.com/mlcommons/training_results_v5.0).
version: 1
extends: mlperf-rgat-h100
title: R-GAT on 8 GB200s
system: gb200-nvl72
global_batch: 32768
host_tables: false
