# SGLang. Its fitted constants are the rows of _fitted.yaml that name it.
version: 1
extends: _fitted
purpose: serving
serving:
  - static_fraction: 1
    headroom: 2.5 GiB
    headroom_per_token: 1.5 MiB
    least_headroom: 10 GiB
    source: >-
      how SGLang 1.0 derives mem_fraction_static (arg_groups/memory_hook.py), with the graphs and
      buffers of eight GPUs
  - memory_below: 60 GiB
    headroom: 1 GiB
    least_headroom: 0 GiB
    source: the same, with the fewer graphs of a small GPU
  - output_reserved: 0.5
    source: blocks are allocated as a sequence grows
