version: 1
extends: sglang
rules:
  - {worker_gpus: [1, 2, 3, 4, 8], weights: any, kv_cache: [fp8], source: a build}
  - {architecture: [hopper, ada], until: 2025-10, excludes: [overlap], dispatcher: {tokens: 256}}
