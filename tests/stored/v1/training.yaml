version: 1
title: Stored training
model: llama-3.1-8b
system: ./system.yaml
gpus: 16
framework: megatron
task: lora
lora_rank: 8
precision: fp8
seq_len: 4k
global_batch: 64
tokens: 1B
fp8_attention: true
flash_attention: true
sequence_parallel: true
routing: balanced
mtp: false
gpu_mtbf: 16000 h
checkpoint_time: 30 s
restart_time: 5 min
tp: 2
cp: 2
pp: 2
dp: 2
ep: 1
virtual_stages: 2
micro_batch: 1
sharding: zero1
recompute: full
