version: 1
name: trtllm
extends: _fitted
serving: {free_memory_fraction: 0.9, source: "TensorRT-LLM default kv_cache_free_gpu_memory_fraction"}
