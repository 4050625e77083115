# A sample is one impression: 13 numbers, and 214 lookups in 26 tables.
version: 1
source: NVIDIA's entry in github.com/mlcommons/training_results_v5.0
assumption: The tables are sharded evenly, small ones too, and no two lookups share a row.
blocks:
  - operators:
      - name: embeddings
        gather: {rows: 204184588, width: 128, value_size: 4 B, lookups: 214, sums: 26, source: fabric}
      - {name: bottom mlp, matmul: {inputs: 13, outputs: 512, bias: true}}
      - {name: bottom mlp, matmul: {inputs: 512, outputs: 256, bias: true}}
      - {name: bottom mlp, matmul: {inputs: 256, outputs: 128, bias: true}}
      - {name: concatenation, elementwise: {values: 6912}}
  - count: 3
    operators:
      - {name: cross down, matmul: {inputs: 3456, outputs: 512}}
      - {name: cross up, matmul: {inputs: 512, outputs: 3456, bias: true}}
      - {name: cross, elementwise: {values: 13824}}
  - operators:
      - {name: top mlp, matmul: {inputs: 3456, outputs: 1024, bias: true}}
      - {name: top mlp, matmul: {inputs: 1024, outputs: 1024, bias: true}}
      - {name: top mlp, matmul: {inputs: 1024, outputs: 512, bias: true}}
      - {name: top mlp, matmul: {inputs: 512, outputs: 256, bias: true}}
      - {name: top mlp, matmul: {inputs: 256, outputs: 1, bias: true}}
