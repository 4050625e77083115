# A framework as its vendor tunes it for one MLPerf Training case. Few runs reach this.
version: 1
extends: _fitted
purpose: training
training:
  - gradient_bytes: 2
    source: assumed from the peak memory that the submissions log, which FP32 gradients would exceed
