version: 1
gpu: gb300
costs: gb300
engine: trtllm
gpus_per_node: 4
scale_up:
  topology: switch
  domain: 72
  bandwidth: 900 GB/s
  latency: 0 us
scale_out:
  network: infiniband
  bandwidth: 100 GB/s
  latency: 5 us
  base_latency: 6.8 us
  rank_latency: 0.6 us
sources:
  scale_up: NVLink 5; github.com/oracle-quickstart/oci-gpu-quickstarts, nvidia/GB300
  scale_out.bandwidth: >-
    800 Gb/s a GPU; github.com/oracle-quickstart/oci-gpu-quickstarts, nvidia/GB300
  scale_out.latency: >-
    Estimate. All three latencies from the NCCL model in github.com/ege-erdil/inference-economics,
    inference_economics_notebook.ipynb
