# NVIDIA's entry on 8 GPUs (github.com/mlcommons/training_results_v5.0).
version: 1
extends: mlperf-lora-h100
title: LoRA on 8 GB200s
system: gb200-nvl72
as_of: 2025-04
tp: 1
