version: 1
architecture: cdna3
peak:
  bf16: 1307 TFLOP/s
  int8: 2600 TOP/s
  fp8: 2615 TFLOP/s
hbm_capacity: 262128 MiB
hbm_bandwidth: 6 TB/s
sms: 304
tdp: 1000 W
sources:
  peak: github.com/stas00/ml-engineering, compute/accelerator/README.md
  hbm_capacity: Estimate. 256 GiB less the 16 MiB that the drivers of MI300X and MI355X keep
  hbm_bandwidth: github.com/stas00/ml-engineering, compute/accelerator/README.md
  sms: AMD's data sheet, second-hand
  tdp: github.com/stas00/ml-engineering, compute/accelerator/README.md
