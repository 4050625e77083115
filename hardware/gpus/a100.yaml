version: 1
architecture: ampere
peak:
  bf16: 312 TFLOP/s
  int8: 624 TOP/s
hbm_capacity: 81920 MiB
hbm_bandwidth: 2.039 TB/s
sms: 108
tdp: 400 W
die_area_mm2: 826
sources:
  peak: github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: github.com/stas00/ml-engineering, compute/accelerator/nvidia/debug.md
  hbm_bandwidth: github.com/ai-dynamo/aiconfigurator, its system files
  sms: github.com/jax-ml/scaling-book, gpus.md
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
  die_area_mm2: github.com/epoch-research/training-cost-trends, its chip dataset
