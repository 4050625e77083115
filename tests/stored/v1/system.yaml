version: 1
name: stored-system
gpu: ./gpu.yaml
costs: {extends: ./price.yaml, owner: ./owner.yaml}
engine: ./engine.yaml
gpus_per_node: 4
scale_up: {topology: switch, domain: 16, bandwidth: 600 GB/s, latency: 1 us}
scale_out:
  network: roce
  bandwidth: 400 Gb/s
  latency: 6 us
  base_latency: 7 us
  rank_latency: 500 ns
  algorithm: ring
sources: {scale_up: Made up}
