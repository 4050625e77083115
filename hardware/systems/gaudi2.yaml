version: 1
gpu: gaudi2
costs: gaudi2
engine: other
gpus_per_node: 8
scale_up:
  topology: mesh
  domain: 8
  bandwidth: 262.5 GB/s
  latency: 0 us
scale_out:
  network: roce
  bandwidth: 37.5 GB/s
  latency: 5 us
  base_latency: 6.8 us
  rank_latency: 0.6 us
sources:
  scale_up: >-
    Estimate. 21 of the 24 ports of 100 Gb/s stay inside the node; github.com/stas00/ml-engineering,
    network/README.md
  scale_up.latency: Assumed to add nothing to NVLink's
  scale_out.bandwidth: The other 3 ports; github.com/stas00/ml-engineering, network/README.md
  scale_out.latency: >-
    Assumed, as on InfiniBand. All three latencies from the NCCL model in
    github.com/ege-erdil/inference-economics, inference_economics_notebook.ipynb
