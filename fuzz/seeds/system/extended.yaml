version: 1
extends: h200-sxm
gpus_per_node: 8
gpu: {extends: h100, hbm_bandwidth: 9.6 TB/s, peak: {fp8: 3 PFLOP/s}}
scale_up: {domain: 72, latency: 2 us}
costs: {owner: neocloud, usd_per_gpu_hour: 2.10, life: 4 y}
