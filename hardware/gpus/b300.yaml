version: 1
architecture: blackwell-ultra
peak:
  bf16: 2250 TFLOP/s
  int8: 153.5 TOP/s
  fp8: 4500 TFLOP/s
  fp6: 4500 TFLOP/s
  fp4: 14000 TFLOP/s
hbm_capacity: 275040 MiB
hbm_bandwidth: 7.75 TB/s
sms: 148
tdp: 1100 W
sources:
  peak: >-
    github.com/stas00/ml-engineering, compute/accelerator/README.md; int8 and fp4 from
    github.com/ai-dynamo/aiconfigurator, its system files
  hbm_capacity: github.com/oracle-quickstart/oci-gpu-quickstarts, nvidia/B300
  hbm_bandwidth: github.com/ai-dynamo/aiconfigurator, its system files
  sms: Assumed, as the B200
  tdp: github.com/oracle-quickstart/oci-gpu-quickstarts, nvidia/B300
