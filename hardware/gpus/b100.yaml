version: 1
architecture: blackwell
peak:
  bf16: 1750 TFLOP/s
  int8: 3500 TOP/s
  fp8: 3500 TFLOP/s
  fp4: 7000 TFLOP/s
hbm_capacity: 183359 MiB
hbm_bandwidth: 8 TB/s
sms: 148
tdp: 700 W
die_area_mm2: 1600
sources:
  peak: >-
    As announced; hmc-tech.com/gpus/nvidia-b200-vs-nvidia-b100; SemiAnalysis, "Nvidia Blackwell Perf
    TCO Analysis", 10 April 2024
  hbm_capacity: Estimate. The B200's driver figure
  hbm_bandwidth: As announced; SemiAnalysis, "Nvidia Blackwell Perf TCO Analysis", 10 April 2024
  sms: hmc-tech.com/gpus/nvidia-b200-vs-nvidia-b100
  tdp: SemiAnalysis, "Nvidia Blackwell Perf TCO Analysis", 10 April 2024
  die_area_mm2: >-
    Estimate, for two dies; SemiAnalysis, "Nvidia Blackwell Perf TCO Analysis", 10 April 2024
