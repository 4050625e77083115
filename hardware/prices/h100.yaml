version: 1
list_usd: 250142
date: 2026-01
server_gpus: 8
rental_usd_per_gpu_hour: 2.00
sources:
  list_usd: Lenovo Press, "On-Premise vs Cloud", 2026 edition
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
