# torchtitan, compiled with torch.compile.
version: 1
extends: _fitted
purpose: training
training:
  - selective_share: 0.5
    source: its selective policy keeps every other matmul (arXiv 2410.06511)
