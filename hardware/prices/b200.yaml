version: 1
list_usd: 338496
date: 2026-01
server_gpus: 8
host_power: 710 W
rental_usd_per_gpu_hour: 3.70
sources:
  list_usd: Lenovo Press, "On-Premise vs Cloud", 2026 edition
  host_power: >-
    Its all-in power less its TDP; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
