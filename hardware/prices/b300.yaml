version: 1
list_usd: 461568
usual_discount: false
date: 2026-01
server_gpus: 8
host_power: 800 W
rental_usd_per_gpu_hour: 4.25
sources:
  usual_discount: None on Blackwell, as for B200
  list_usd: Lenovo Press, "On-Premise vs Cloud", 2026 edition
  host_power: >-
    Its all-in power less its TDP; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
