version: 1
extends: ./serving.yaml
set: {costs.usd_per_gpu_hour: 8}
