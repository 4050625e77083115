version: 1
architecture: tpu
peak:
  bf16: 197 TFLOP/s
  int8: 394 TOP/s
hbm_capacity: 16 GB
hbm_bandwidth: 0.82 TB/s
tdp: 140 W
die_area_mm2: 325
sources:
  peak: github.com/jax-ml/scaling-book, tpus.md
  hbm_capacity: >-
    Estimate. No driver figure is known, so the label is read as decimal;
    github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  tdp: Estimate; github.com/epoch-research/training-cost-trends, its chip dataset
  die_area_mm2: Estimate; github.com/epoch-research/training-cost-trends, its chip dataset
