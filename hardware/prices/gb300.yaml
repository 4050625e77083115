version: 1
list_usd: 5066000
date: "2026"
server_gpus: 72
network_usd_per_gpu: 9600
estimate: >-
  GB200's price, times the 1.24 by which SemiAnalysis puts GB300's cost of ownership above it
host_power: 720 W
rental_usd_per_gpu_hour: 5.00
sources:
  host_power: >-
    Its all-in power less its TDP; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  network_usd_per_gpu: >-
    A GB200's $11,100 beyond its rack, less storage; SemiAnalysis, "H100 vs GB200 NVL72 Training
    Benchmarks", 2025-08
