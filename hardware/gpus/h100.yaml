version: 1
architecture: hopper
peak:
  bf16: 989 TFLOP/s
  int8: 1979 TOP/s
  fp8: 1979 TFLOP/s
hbm_capacity: 81559 MiB
hbm_bandwidth: 3.35 TB/s
sms: 132
tdp: 700 W
die_area_mm2: 814
sources:
  peak: github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: github.com/NVIDIA/aicr, pkg/collector/gpu/gpu.xml
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  sms: github.com/jax-ml/scaling-book, gpus.md
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
  die_area_mm2: github.com/epoch-research/training-cost-trends, its chip dataset
