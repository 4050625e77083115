version: 1
system: h100-sxm
gpus: 8
provider: acme
date: 2026-03-02
runs:
  - {fp8_tflops: 1390, all_reduce_512mb_gb_per_s: 262, hbm_tb_per_s: 2.84, variation: 2%}
  - {fp8_tflops: 1402, ecc_errors_per_hour: 2}
  - {fp8_tflops: 1377}
  - {fp8_tflops: 1120, ecc_errors_per_hour: 40}
