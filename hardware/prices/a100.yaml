version: 1
list_usd: 138788
date: 2025-03
server_gpus: 8
host_power: 410 W
rental_usd_per_gpu_hour: 1.29
sources:
  list_usd: A reseller; Epoch AI, github.com/epoch-research/training-cost-trends
  host_power: A server of 6.5 kW; Epoch AI, github.com/epoch-research/training-cost-trends
  rental_usd_per_gpu_hour: Verda, in github.com/skypilot-org/skypilot-catalog
