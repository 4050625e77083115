version: 1
list_usd: 325100
date: "2026"
server_gpus: 8
estimate: >-
  MI300X's price, times the 1.58 by which SemiAnalysis puts MI355X's cost of ownership above it
host_power: 690 W
rental_usd_per_gpu_hour: 2.90
sources:
  host_power: >-
    Its all-in power less its TDP; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
