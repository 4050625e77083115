# What holds for a system whose own price file is silent.
version: 1
network_usd_per_gpu: 6000
storage_usd_per_gpu: 1500
host_power: 670 W
sources:
  network_usd_per_gpu: An H100 cluster's; SemiAnalysis, "AI Neocloud Playbook and Anatomy", 2024-10
  storage_usd_per_gpu: >-
    The rest of an H100's $7,500 beyond its server; SemiAnalysis, "H100 vs GB200 NVL72 Training
    Benchmarks", 2025-08
  host_power: An H100's 1.37 kW less its TDP (github.com/SemiAnalysisAI/InferenceX-app, 2026)
