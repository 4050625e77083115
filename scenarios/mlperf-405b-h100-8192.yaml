# NVIDIA's largest entry (github.com/mlcommons/training_results_v5.0).
version: 1
extends: mlperf-405b-h100
title: 8,192 H100s at FP8
gpus: 8192
global_batch: 1536
