version: 1
blocks:
  - count: 2
    positions: 49
    operators:
      - {convolution: {inputs: 8, outputs: 16, kernel: 3, stride: 2, groups: 4}, frozen: true}
      - {name: norm, group_norm: {channels: 16}}
      - {matmul: {inputs: 16, outputs: 48, matrices: 3, bias: true, encoding: bf16}}
      - {attention: {heads: 2, head_dim: 8, keys: 77}}
      - {elementwise: {values: 64, positions: 0.5, kernels: 2}, vectors: 32}
      - {gather: {rows: 2M, width: 16, value_size: 4 B, lookups: 9, sums: 3, source: fabric}}
