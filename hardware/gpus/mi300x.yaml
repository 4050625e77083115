version: 1
architecture: cdna3
peak:
  bf16: 1307 TFLOP/s
  int8: 2600 TOP/s
  fp8: 2615 TFLOP/s
hbm_capacity: 196592 MiB
hbm_bandwidth: 5.3 TB/s
sms: 304
tdp: 750 W
die_area_mm2: 1017
sources:
  peak: github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: github.com/dstackai/dstack, runner/internal/shim/host/gpu_test.go
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  sms: AMD's data sheet, second-hand
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
  die_area_mm2: github.com/epoch-research/training-cost-trends, its chip dataset
