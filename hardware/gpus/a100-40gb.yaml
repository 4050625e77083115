version: 1
extends: a100
hbm_capacity: 40 GiB
hbm_bandwidth: 1.555 TB/s
sources:
  hbm_capacity: github.com/cli99/llm-analysis, llm_analysis/gpu_configs/a100-sxm-40gb.json
  hbm_bandwidth: github.com/cli99/llm-analysis, llm_analysis/gpu_configs/a100-sxm-40gb.json
