version: 1
name: vllm
extends: _fitted
serving: {memory_fraction: 0.92, output_reserved: 0.5, max_batch: 1024, source: "vLLM defaults"}
