version: 1
architecture: blackwell-ultra
peak:
  bf16: 2500 TFLOP/s
  int8: 165 TOP/s
  fp8: 5000 TFLOP/s
  fp6: 5000 TFLOP/s
  fp4: 15000 TFLOP/s
hbm_capacity: 284208 MiB
hbm_bandwidth: 8 TB/s
sms: 152
tdp: 1400 W
sources:
  peak: >-
    github.com/stas00/ml-engineering, compute/accelerator/README.md; int8 from
    github.com/ai-dynamo/aiconfigurator, its system files
  hbm_capacity: github.com/oracle-quickstart/oci-gpu-quickstarts, nvidia/GB300
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  sms: Assumed, as the GB200; the full design has 160
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
