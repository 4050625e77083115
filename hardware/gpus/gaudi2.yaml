version: 1
architecture: gaudi
peak:
  bf16: 432 TFLOP/s
  fp8: 865 TFLOP/s
hbm_capacity: 98304 MiB
hbm_bandwidth: 2.46 TB/s
tdp: 600 W
die_area_mm2: 826
sources:
  peak: github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: Public hl-smi logs, second-hand
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
  die_area_mm2: Estimate; github.com/epoch-research/training-cost-trends, its chip dataset
