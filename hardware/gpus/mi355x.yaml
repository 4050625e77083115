version: 1
architecture: cdna4
peak:
  bf16: 2516 TFLOP/s
  int8: 5033 TOP/s
  fp8: 5033 TFLOP/s
  fp6: 10066 TFLOP/s
  fp4: 10066 TFLOP/s
hbm_capacity: 294896 MiB
hbm_bandwidth: 8 TB/s
sms: 256
tdp: 1400 W
sources:
  peak: >-
    github.com/SemiAnalysisAI/InferenceX-app, packages/app/src/lib/gpu-specs.ts;
    github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: Public rocm-smi logs, second-hand
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  sms: AMD's data sheet, second-hand
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
