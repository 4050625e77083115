version: 1
model: qwen3-8b
system: [h100, b200]
isl: 2k
osl: 256
gpus: 8
tp: 2
max_ttft: 2 s
set: {gpu.hbm_bandwidth: 4 TB/s}
assumptions:
  scenario.kv_cache: {value: fp8, source: a guess, sweep: [bf16, fp8]}
