# The training claims of NVIDIA's GTC 2024 launch: FP8 on 32k GPUs a side ("NVIDIA GB200 NVL72
# Delivers Trillion-Parameter LLM Training and Real-Time Inference").
version: 1
title: H100 in training
model: gpt-moe-1.8t
system: h100-sxm
precision: fp8
gpus: 32768
seq_len: 8k
assumptions:
  scenario.global_batch:
    title: Sequences in a training step
    value: 8192
    source: A round guess of 67M tokens; NVIDIA states none
