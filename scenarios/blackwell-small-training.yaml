version: 1
extends: blackwell-large-training
title: Training llama-3.1-8b
model: llama-3.1-8b
global_batch: 512
gpus: 64
