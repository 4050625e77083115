version: 1
list_usd: 205870
date: 2025-02
server_gpus: 8
host_power: 640 W
rental_usd_per_gpu_hour: 1.30
sources:
  list_usd: A reseller; Epoch AI, github.com/epoch-research/training-cost-trends
  host_power: >-
    Its all-in power less its TDP; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
