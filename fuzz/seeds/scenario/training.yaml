version: 1
model: mixtral-8x7b
system: h100
seq_len: 4k
global_batch: 64
gpus: 16
tokens: 1T
pp: 2
