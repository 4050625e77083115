version: 1
architecture: tpu
peak:
  bf16: 459 TFLOP/s
  int8: 918 TOP/s
hbm_capacity: 95 GiB
hbm_bandwidth: 2.765 TB/s
sources:
  peak: github.com/jax-ml/scaling-book, tpus.md
  hbm_capacity: docs.cloud.google.com/tpu/docs/v5p, second-hand
  hbm_bandwidth: docs.cloud.google.com/tpu/docs/v5p, second-hand
