version: 1
name: vllm
extends: _kernels
serving: {memory_fraction: 0.9, output_reserved: 0.5, max_batch: 1024, source: "vLLM defaults"}
