version: 1
extends: vllm
purpose: serving
serving:
  - {max_batch: 256}
  - {architecture: hopper, max_batch: 512}
evidence:
  systems: {serving: [h100-sxm]}
  serving:
    model_sizes: [8000000000]
    features: [bf16 weights]
    releases:
      vllm: {first: 2025-01, last: 2025-10, typical: 2025-06, versions: {"0.9": 2025-05}}
