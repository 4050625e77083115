version: 1
list_usd: 4079000
date: 2025-08
server_gpus: 72
network_usd_per_gpu: 9600
rental_usd_per_gpu_hour: 4.00
sources:
  list_usd: >-
    The $3.1M that a hyperscaler pays (SemiAnalysis, "H100 vs GB200 NVL72 Training Benchmarks",
    2025-08), before a discount of 24%
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  network_usd_per_gpu: >-
    A GB200's $11,100 beyond its rack, less storage; SemiAnalysis, "H100 vs GB200 NVL72 Training
    Benchmarks", 2025-08
