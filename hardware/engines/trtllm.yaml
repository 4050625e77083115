# TensorRT-LLM. Its fitted constants are the rows of _fitted.yaml that name it.
#
# `estimate --launch` has never been run against this engine. Below, R is tp x attention_dp, S the
# sequences on one attention rank, C the prefill chunk and D the drafted tokens.
#
#   --tp_size                            R
#   --max_batch_size                     B = S / pp
#   --max_num_tokens                     C + B (1 + D)
#   --kv_cache_free_gpu_memory_fraction  the KV pool, over what is free after loading
#
# The flags were read from these files, the long ones in part, at commits that are not of one release.
# github.com/NVIDIA/TensorRT-LLM: tensorrt_llm/commands/serve.py (000f4ba);
# tensorrt_llm/llmapi/llm_args.py (0004396); examples/wide_ep/ep_load_balancer/README.md (00a3b34); in
# docs/source/features/, parallel-strategy.md (0f6cb40), speculative-decoding.md (028d35a),
# quantization.md (03e27c7) and feature-combination-matrix.md (1e8a426). AttentionDpConfig is from the
# API reference at nvidia.github.io/TensorRT-LLM.
#
# These rest on excerpts in public copies, whose release is not known: uneven stages, the batch limit
# in a pipeline, and the srun line. The lack of overlap is inferred from its absence in the pages
# above.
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
