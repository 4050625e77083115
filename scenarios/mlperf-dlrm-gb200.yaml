# NVIDIA's entry on 8 GPUs (github.com/mlcommons/training_results_v5.0).
version: 1
extends: mlperf-dlrm-h100
title: DLRM on 8 GB200s
system: gb200-nvl72
