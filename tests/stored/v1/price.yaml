version: 1
owner: enterprise
server_gpus: 4
list_usd: 200000
network_usd_per_gpu: 2190
storage_usd_per_gpu: 1095
host_power: 200 W
rental_usd_per_gpu_hour: 3.5
date: 2026-01
estimate: made up
sources: {list_usd: Made up}
