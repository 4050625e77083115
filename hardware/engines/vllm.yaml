# vLLM. Its fitted constants are the rows of _fitted.yaml that name it.
version: 1
extends: _fitted
purpose: serving
serving:
  - memory_fraction: 0.92
    max_batch: 1024
    source: the defaults of vllm serve on GPUs of 70 GiB or more (docs.vllm.ai)
  - output_reserved: 0.5
    source: blocks are allocated as a sequence grows
