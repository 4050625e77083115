version: 1
architecture: blackwell
peak:
  bf16: 2500 TFLOP/s
  int8: 5000 TOP/s
  fp8: 5000 TFLOP/s
  fp6: 5000 TFLOP/s
  fp4: 10000 TFLOP/s
hbm_capacity: 189471 MiB
hbm_bandwidth: 8 TB/s
sms: 152
tdp: 1200 W
die_area_mm2: 1600
sources:
  peak: github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: github.com/ai-dynamo/aiconfigurator, its system files
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  sms: Assumed
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
  die_area_mm2: >-
    Estimate, for two dies; SemiAnalysis, "Nvidia Blackwell Perf TCO Analysis", 10 April 2024
