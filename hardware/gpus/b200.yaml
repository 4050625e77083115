version: 1
architecture: blackwell
peak:
  bf16: 2250 TFLOP/s
  int8: 4500 TOP/s
  fp8: 4500 TFLOP/s
  fp6: 4500 TFLOP/s
  fp4: 9000 TFLOP/s
hbm_capacity: 183359 MiB
hbm_bandwidth: 7.7 TB/s
sms: 148
tdp: 1000 W
die_area_mm2: 1600
sources:
  peak: >-
    github.com/stas00/ml-engineering, compute/accelerator/README.md;
    glennklockwood.com/garden/processors/B200
  hbm_capacity: Public nvidia-smi logs, second-hand
  hbm_bandwidth: >-
    As shipped (8 TB/s was announced); github.com/ai-dynamo/aiconfigurator, its system files
  sms: github.com/jax-ml/scaling-book, gpus.md
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
  die_area_mm2: >-
    Estimate, for two dies; SemiAnalysis, "Nvidia Blackwell Perf TCO Analysis", 10 April 2024
