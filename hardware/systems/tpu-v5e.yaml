version: 1
gpu: tpu-v5e
costs: tpu-v5e
engine: other
gpus_per_node: 8
scale_up:
  topology: torus-2d
  domain: 256
  bandwidth: 200 GB/s
  latency: 1 us
scale_out:
  network: tcp
  bandwidth: 3.125 GB/s
  latency: 5 us
  base_latency: 6.8 us
  rank_latency: 0.6 us
sources:
  scale_up: docs.cloud.google.com/tpu/docs/v5e, second-hand
  scale_up.latency: A modelling value; github.com/jax-ml/scaling-book, tpus.md
  scale_out.bandwidth: 25 GB/s a host, over 8 chips; github.com/jax-ml/scaling-book, tpus.md
  scale_out.network: Assumed
  scale_out.latency: >-
    Assumed, as on InfiniBand. All three latencies from the NCCL model in
    github.com/ege-erdil/inference-economics, inference_economics_notebook.ipynb
