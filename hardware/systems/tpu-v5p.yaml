version: 1
gpu: tpu-v5p
engine: other
gpus_per_node: 4
scale_up:
  topology: torus-3d
  domain: 8960
  bandwidth: 600 GB/s
  latency: 1 us
scale_out:
  network: tcp
  bandwidth: 6.25 GB/s
  latency: 5 us
  base_latency: 6.8 us
  rank_latency: 0.6 us
sources:
  scale_up: docs.cloud.google.com/tpu/docs/v5p, second-hand
  scale_up.latency: A modelling value; github.com/jax-ml/scaling-book, tpus.md
  scale_out.bandwidth: 25 GB/s a host, over 4 chips; github.com/jax-ml/scaling-book, tpus.md
  scale_out.network: Assumed
  scale_out.latency: >-
    Assumed, as on InfiniBand. All three latencies from the NCCL model in
    github.com/ege-erdil/inference-economics, inference_economics_notebook.ipynb
