# A sample is one sequence of the mean length in MLPerf's data, 254 tokens, with 38 of them masked.
version: 1
source: MLPerf Training's reference, in github.com/mlcommons/training
assumption: Sequences are packed without padding, and all have the mean length.
blocks:
  # The word table is counted with the head, which shares it.
  - positions: 254
    operators:
      - {name: embedding, elementwise: {values: 4096}, vectors: 528384}
  - count: 24
    positions: 254
    operators:
      - {name: qkv, matmul: {inputs: 1024, outputs: 3072, bias: true}}
      - {name: attention, attention: {heads: 16, head_dim: 64}}
      - {name: attention output, matmul: {inputs: 1024, outputs: 1024, bias: true}}
      - {name: layer norm, elementwise: {values: 4096}, vectors: 2048}
      - {name: mlp up, matmul: {inputs: 1024, outputs: 4096, bias: true}}
      - {name: gelu, elementwise: {values: 8192}}
      - {name: mlp down, matmul: {inputs: 4096, outputs: 1024, bias: true}}
      - {name: layer norm, elementwise: {values: 4096}, vectors: 2048}
  - positions: 38
    operators:
      - name: pooler
        matmul: {inputs: 1024, outputs: 1024, positions: 1, encoding: bf16, bias: true}
      - {name: transform, matmul: {inputs: 1024, outputs: 1024, encoding: bf16, bias: true}}
      - {name: output head, matmul: {inputs: 1024, outputs: 30522, encoding: bf16, bias: true}}
      - {name: loss, elementwise: {values: 61044}}
