version: 1
list_usd: 338496
usual_discount: false
date: 2026-01
server_gpus: 8
host_power: 710 W
rental_usd_per_gpu_hour: 3.70
sources:
  usual_discount: >-
    None on Blackwell. Hyperscalers pay $43,056 a GPU for GB200 (SemiAnalysis, "H100 vs GB200 NVL72
    Training Benchmarks", 2025-08), and Lenovo lists B200 at $42,312; the 24% was seen on H100
  list_usd: Lenovo Press, "On-Premise vs Cloud", 2026 edition
  host_power: >-
    Its all-in power less its TDP; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
  rental_usd_per_gpu_hour: Retail; SemiAnalysis, github.com/SemiAnalysisAI/InferenceX-app, 2026
