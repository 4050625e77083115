version: 1
title: Training gpt-moe-1.8t
model: gpt-moe-1.8t
system: h100-sxm
precision: fp8
seq_len: 8k
global_batch: 4096
gpus: 8192
