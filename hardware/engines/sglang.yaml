# SGLang. Its fitted constants are the rows of _fitted.yaml that name it.
version: 1
extends: _fitted
purpose: serving
serving:
  - memory_fraction: 0.95
    output_reserved: 0.5
    source: assumed; SGLang derives its fraction from the GPU, and allocates as a sequence grows
