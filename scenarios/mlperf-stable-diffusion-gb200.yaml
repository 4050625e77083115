# NVIDIA's entry on 8 GPUs (github.com/mlcommons/training_results_v5.0).
version: 1
extends: mlperf-stable-diffusion-h100
title: Stable Diffusion on 8 GB200s
system: gb200-nvl72
