# A sample is 256 tokens of an image and 256 of its text, both encoded beforehand.
version: 1
source: The transformer of MLPerf Training's reference from v5.1, in github.com/mlcommons/training
assumption: Each residual sum is fused with the norm after it.
blocks:
  # The two ends.
  - operators:
      - {name: image in, matmul: {inputs: 64, outputs: 3072, positions: 256, encoding: bf16}}
      - {name: text in, matmul: {inputs: 4096, outputs: 3072, positions: 256, encoding: bf16}}
      - {name: time and pooled text, matmul: {inputs: 1024, outputs: 3072, encoding: bf16}}
      - name: time and pooled text
        matmul: {inputs: 3072, outputs: 3072, matrices: 2, positions: 2, encoding: bf16}
      - {name: modulation, matmul: {inputs: 3072, outputs: 6144, encoding: bf16}}
      - {name: image out, matmul: {inputs: 3072, outputs: 64, positions: 256, encoding: bf16}}
  # Two streams: the image and the text have a matrix each, and attend together.
  - count: 19
    positions: 512
    operators:
      - name: modulation
        matmul: {inputs: 3072, outputs: 18432, matrices: 2, positions: 2, bias: true}
      - {name: norm, elementwise: {values: 12288}}
      - {name: qkv, matmul: {inputs: 3072, outputs: 9216, matrices: 2, bias: true}}
      - {name: qk norm and rotation, elementwise: {values: 12288}}
      - {name: attention, attention: {heads: 24, head_dim: 128}}
      - {name: attention output, matmul: {inputs: 3072, outputs: 3072, matrices: 2, bias: true}}
      - {name: norm, elementwise: {values: 12288}}
      - {name: mlp up, matmul: {inputs: 3072, outputs: 12288, matrices: 2, bias: true}}
      - {name: gelu, elementwise: {values: 24576}}
      - {name: mlp down, matmul: {inputs: 12288, outputs: 3072, matrices: 2, bias: true}}
  # One stream, with attention and the MLP side by side.
  - count: 38
    positions: 512
    operators:
      - {name: modulation, matmul: {inputs: 3072, outputs: 9216, positions: 1, bias: true}}
      - {name: norm, elementwise: {values: 12288}}
      - {name: qkv and mlp up, matmul: {inputs: 3072, outputs: 21504, bias: true}}
      - {name: qk norm and rotation, elementwise: {values: 12288}}
      - {name: attention, attention: {heads: 24, head_dim: 128}}
      - {name: gelu, elementwise: {values: 24576}}
      - {name: output and mlp down, matmul: {inputs: 15360, outputs: 3072, bias: true}}
