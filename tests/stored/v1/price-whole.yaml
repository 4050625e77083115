version: 1
usd_per_gpu_hour: 2
