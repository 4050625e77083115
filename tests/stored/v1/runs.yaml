version: 1
system: ./system.yaml
gpus: 32
provider: acme
cluster: east
date: 2026-03-02
runs:
  - {fp8_tflops: 1000, hbm_tb_per_s: 4, all_reduce_512mb_gb_per_s: 150, ecc_errors_per_hour: 2}
  - {fp8_tflops: 1000, hbm_tb_per_s: 4, train_medium_tok_s_per_gpu: 12000, variation: 2%}
  - {fp8_tflops: 500, ecc_errors_per_hour: 40}
