# TensorRT-LLM. Its fitted constants are the rows of _fitted.yaml that name it.
version: 1
extends: _fitted
purpose: serving
serving:
  - free_memory_fraction: 0.9
    max_batch: 2048
    source: the defaults of trtllm-serve (nvidia.github.io/TensorRT-LLM)
  - beyond_window: 1
    source: >-
      max_attention_window is unset by default (KvCacheConfig), and NVIDIA's published offline
      throughput for windowed models fits only if the whole context is held
