version: 1
architecture: gaudi
peak:
  bf16: 1677 TFLOP/s
  fp8: 1677 TFLOP/s
hbm_capacity: 131072 MiB
hbm_bandwidth: 3.7 TB/s
tdp: 900 W
sources:
  peak: At the shipping clock; github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: Public hl-smi logs, second-hand
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
