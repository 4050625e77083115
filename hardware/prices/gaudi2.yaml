version: 1
list_usd: 65000
date: 2024-06
server_gpus: 8
sources:
  list_usd: Intel's list price; Epoch AI, github.com/epoch-research/training-cost-trends
