version: 1
model: llama-3.1-8b
system: ./system.yaml
isl: 512
osl: 32
gpus: 1
draft_tokens: 2
accepted_tokens: 1.5
mode: aggregated
profile: [2, 5, 3]
headroom: 20%
p99_ttft: 10 s
p99_tpot: 500 ms
