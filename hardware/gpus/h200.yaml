version: 1
extends: h100
hbm_capacity: 143771 MiB
hbm_bandwidth: 4.8 TB/s
sources:
  hbm_capacity: Public nvidia-smi logs, second-hand
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
