version: 1
name: stored-gpu
architecture: blackwell
peak:
  bf16: 1 PFLOP/s
  int8: 1900 TOP/s
  fp8: 2000 TFLOPS
  fp6: 2100 TFLOP/s
  fp4: 4000 TFLOP/s
hbm_capacity: 200 GB
hbm_bandwidth: 5 TB/s
sms: 128
tdp: 800 W
die_area_mm2: 1000
sources: {peak: Made up}
