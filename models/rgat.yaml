# A sample is one seed paper of IGBH-Full with its sampled neighbours. A position is a node, and
# each of the 11 relations has its own matrices.
version: 1
source: MLPerf Training's reference, in github.com/mlcommons/training
assumption: >-
  The layers read 1,000, 150 and 15 nodes for each seed, along one relation each; those counts are
  unpublished. The graph's edges and the time to sample them are left out.
blocks:
  - positions: 1000
    operators:
      - name: node features
        gather: {rows: 547360534, width: 1024, value_size: 1 B, source: fabric}
        frozen: true
      - {name: source projection, matmul: {inputs: 1024, outputs: 512, matrices: 11}}
      - name: destination projection
        matmul: {inputs: 1024, outputs: 512, matrices: 11, positions: 150}
      - {name: edge attention, elementwise: {values: 1024, kernels: 22}, vectors: 16896}
      - {name: activation, elementwise: {values: 1024, positions: 150}}
  - positions: 150
    operators:
      - {name: source projection, matmul: {inputs: 512, outputs: 512, matrices: 11}}
      - name: destination projection
        matmul: {inputs: 512, outputs: 512, matrices: 11, positions: 15}
      - {name: edge attention, elementwise: {values: 1024, kernels: 22}, vectors: 16896}
      - {name: activation, elementwise: {values: 1024, positions: 15}}
  - positions: 15
    operators:
      - {name: source projection, matmul: {inputs: 512, outputs: 512, matrices: 11}}
      - name: destination projection
        matmul: {inputs: 512, outputs: 512, matrices: 11, positions: 1}
      - {name: edge attention, elementwise: {values: 1024, kernels: 22}, vectors: 16896}
      - {name: activation, elementwise: {values: 1024, positions: 1}}
  - operators:
      - {name: classifier, matmul: {inputs: 512, outputs: 2983, bias: true}}
