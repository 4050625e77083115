version: 1
server_usd: 14248
date: "2024"
server_gpus: 8
estimate: >-
  TPUs are not sold, so this is what 8 chips cost Google, without their host (Epoch AI,
  github.com/epoch-research/training-cost-trends)
network_usd_per_gpu: 410
host_power: 135 W
rental_usd_per_gpu_hour: 1.20
sources:
  network_usd_per_gpu: 23% on top of the chips; Epoch AI, 2026-05
  host_power: Assumed to be the same share of its TDP as an H100's
  rental_usd_per_gpu_hour: >-
    Google, on demand, 2025-03; Epoch AI, github.com/epoch-research/training-cost-trends
