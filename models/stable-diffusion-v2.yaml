# A sample is the 64 x 64 x 4 latent of one image, with 77 x 1024 values of encoded text.
version: 1
source: The U-Net of MLPerf Training's reference, in github.com/mlcommons/training
assumption: SiLU is fused into the group norm before it.
blocks:
  # The two ends, the time embedding, and the steps between levels.
  - operators:
      - {name: time embedding, matmul: {inputs: 320, outputs: 1280, bias: true}}
      - {name: time embedding, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - name: convolution in
        convolution: {inputs: 4, outputs: 320, kernel: 3, positions: 4096, bias: true}
      - name: downsample
        convolution: {inputs: 320, outputs: 320, kernel: 3, stride: 2, positions: 1024, bias: true}
      - name: downsample
        convolution: {inputs: 640, outputs: 640, kernel: 3, stride: 2, positions: 256, bias: true}
      - name: downsample
        convolution: {inputs: 1280, outputs: 1280, kernel: 3, stride: 2, positions: 64, bias: true}
      - name: upsample
        convolution: {inputs: 1280, outputs: 1280, kernel: 3, positions: 256, bias: true}
      - name: upsample
        convolution: {inputs: 1280, outputs: 1280, kernel: 3, positions: 1024, bias: true}
      - name: upsample
        convolution: {inputs: 640, outputs: 640, kernel: 3, positions: 4096, bias: true}
      - {name: group norm, group_norm: {channels: 320, positions: 4096}}
      - name: convolution out
        convolution: {inputs: 320, outputs: 4, kernel: 3, positions: 4096, bias: true}
  # At 64 x 64: the first halves of residual blocks, by the width that they read.
  - count: 2
    positions: 4096
    operators:
      - {name: group norm, group_norm: {channels: 320}}
      - {name: convolution, convolution: {inputs: 320, outputs: 320, kernel: 3, bias: true}}
  - count: 2
    positions: 4096
    operators:
      - {name: group norm, group_norm: {channels: 640}}
      - {name: convolution, convolution: {inputs: 640, outputs: 320, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 640, outputs: 320, bias: true}}
  - positions: 4096
    operators:
      - {name: group norm, group_norm: {channels: 960}}
      - {name: convolution, convolution: {inputs: 960, outputs: 320, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 960, outputs: 320, bias: true}}
  # Their second halves.
  - count: 5
    positions: 4096
    operators:
      - {name: time projection, matmul: {inputs: 1280, outputs: 320, positions: 1, bias: true}}
      - {name: group norm, group_norm: {channels: 320}}
      - {name: convolution, convolution: {inputs: 320, outputs: 320, kernel: 3, bias: true}}
      - {name: residual, elementwise: {values: 960}}
  # Transformer blocks.
  - count: 5
    positions: 4096
    operators:
      - {name: group norm, group_norm: {channels: 320}}
      - {name: linear in, matmul: {inputs: 320, outputs: 320, bias: true}}
      - {name: layer norm, elementwise: {values: 1280}, vectors: 640}
      - {name: qkv, matmul: {inputs: 320, outputs: 960}}
      - {name: self-attention, attention: {heads: 5, head_dim: 64}}
      - {name: attention output, matmul: {inputs: 320, outputs: 320, bias: true}}
      - {name: layer norm, elementwise: {values: 1280}, vectors: 640}
      - {name: queries, matmul: {inputs: 320, outputs: 320}}
      - {name: text keys and values, matmul: {inputs: 1024, outputs: 640, positions: 77}}
      - {name: cross-attention, attention: {heads: 5, head_dim: 64, keys: 77}}
      - {name: attention output, matmul: {inputs: 320, outputs: 320, bias: true}}
      - {name: layer norm, elementwise: {values: 1280}, vectors: 640}
      - {name: mlp up, matmul: {inputs: 320, outputs: 2560, bias: true}}
      - {name: gate, elementwise: {values: 3840}}
      - {name: mlp down, matmul: {inputs: 1280, outputs: 320, bias: true}}
      - {name: linear out, matmul: {inputs: 320, outputs: 320, bias: true}}
      - {name: residual, elementwise: {values: 960}}
  # At 32 x 32: the first halves of residual blocks, by the width that they read.
  - positions: 1024
    operators:
      - {name: group norm, group_norm: {channels: 320}}
      - {name: convolution, convolution: {inputs: 320, outputs: 640, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 320, outputs: 640, bias: true}}
  - positions: 1024
    operators:
      - {name: group norm, group_norm: {channels: 640}}
      - {name: convolution, convolution: {inputs: 640, outputs: 640, kernel: 3, bias: true}}
  - positions: 1024
    operators:
      - {name: group norm, group_norm: {channels: 960}}
      - {name: convolution, convolution: {inputs: 960, outputs: 640, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 960, outputs: 640, bias: true}}
  - positions: 1024
    operators:
      - {name: group norm, group_norm: {channels: 1280}}
      - {name: convolution, convolution: {inputs: 1280, outputs: 640, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 1280, outputs: 640, bias: true}}
  - positions: 1024
    operators:
      - {name: group norm, group_norm: {channels: 1920}}
      - {name: convolution, convolution: {inputs: 1920, outputs: 640, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 1920, outputs: 640, bias: true}}
  # Their second halves.
  - count: 5
    positions: 1024
    operators:
      - {name: time projection, matmul: {inputs: 1280, outputs: 640, positions: 1, bias: true}}
      - {name: group norm, group_norm: {channels: 640}}
      - {name: convolution, convolution: {inputs: 640, outputs: 640, kernel: 3, bias: true}}
      - {name: residual, elementwise: {values: 1920}}
  # Transformer blocks.
  - count: 5
    positions: 1024
    operators:
      - {name: group norm, group_norm: {channels: 640}}
      - {name: linear in, matmul: {inputs: 640, outputs: 640, bias: true}}
      - {name: layer norm, elementwise: {values: 2560}, vectors: 1280}
      - {name: qkv, matmul: {inputs: 640, outputs: 1920}}
      - {name: self-attention, attention: {heads: 10, head_dim: 64}}
      - {name: attention output, matmul: {inputs: 640, outputs: 640, bias: true}}
      - {name: layer norm, elementwise: {values: 2560}, vectors: 1280}
      - {name: queries, matmul: {inputs: 640, outputs: 640}}
      - {name: text keys and values, matmul: {inputs: 1024, outputs: 1280, positions: 77}}
      - {name: cross-attention, attention: {heads: 10, head_dim: 64, keys: 77}}
      - {name: attention output, matmul: {inputs: 640, outputs: 640, bias: true}}
      - {name: layer norm, elementwise: {values: 2560}, vectors: 1280}
      - {name: mlp up, matmul: {inputs: 640, outputs: 5120, bias: true}}
      - {name: gate, elementwise: {values: 7680}}
      - {name: mlp down, matmul: {inputs: 2560, outputs: 640, bias: true}}
      - {name: linear out, matmul: {inputs: 640, outputs: 640, bias: true}}
      - {name: residual, elementwise: {values: 1920}}
  # At 16 x 16: the first halves of residual blocks, by the width that they read.
  - positions: 256
    operators:
      - {name: group norm, group_norm: {channels: 640}}
      - {name: convolution, convolution: {inputs: 640, outputs: 1280, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 640, outputs: 1280, bias: true}}
  - positions: 256
    operators:
      - {name: group norm, group_norm: {channels: 1280}}
      - {name: convolution, convolution: {inputs: 1280, outputs: 1280, kernel: 3, bias: true}}
  - positions: 256
    operators:
      - {name: group norm, group_norm: {channels: 1920}}
      - {name: convolution, convolution: {inputs: 1920, outputs: 1280, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 1920, outputs: 1280, bias: true}}
  - count: 2
    positions: 256
    operators:
      - {name: group norm, group_norm: {channels: 2560}}
      - {name: convolution, convolution: {inputs: 2560, outputs: 1280, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 2560, outputs: 1280, bias: true}}
  # Their second halves.
  - count: 5
    positions: 256
    operators:
      - {name: time projection, matmul: {inputs: 1280, outputs: 1280, positions: 1, bias: true}}
      - {name: group norm, group_norm: {channels: 1280}}
      - {name: convolution, convolution: {inputs: 1280, outputs: 1280, kernel: 3, bias: true}}
      - {name: residual, elementwise: {values: 3840}}
  # Transformer blocks.
  - count: 5
    positions: 256
    operators:
      - {name: group norm, group_norm: {channels: 1280}}
      - {name: linear in, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: layer norm, elementwise: {values: 5120}, vectors: 2560}
      - {name: qkv, matmul: {inputs: 1280, outputs: 3840}}
      - {name: self-attention, attention: {heads: 20, head_dim: 64}}
      - {name: attention output, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: layer norm, elementwise: {values: 5120}, vectors: 2560}
      - {name: queries, matmul: {inputs: 1280, outputs: 1280}}
      - {name: text keys and values, matmul: {inputs: 1024, outputs: 2560, positions: 77}}
      - {name: cross-attention, attention: {heads: 20, head_dim: 64, keys: 77}}
      - {name: attention output, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: layer norm, elementwise: {values: 5120}, vectors: 2560}
      - {name: mlp up, matmul: {inputs: 1280, outputs: 10240, bias: true}}
      - {name: gate, elementwise: {values: 15360}}
      - {name: mlp down, matmul: {inputs: 5120, outputs: 1280, bias: true}}
      - {name: linear out, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: residual, elementwise: {values: 3840}}
  # At 8 x 8: the first halves of residual blocks, by the width that they read.
  - count: 4
    positions: 64
    operators:
      - {name: group norm, group_norm: {channels: 1280}}
      - {name: convolution, convolution: {inputs: 1280, outputs: 1280, kernel: 3, bias: true}}
  - count: 3
    positions: 64
    operators:
      - {name: group norm, group_norm: {channels: 2560}}
      - {name: convolution, convolution: {inputs: 2560, outputs: 1280, kernel: 3, bias: true}}
      - {name: shortcut, matmul: {inputs: 2560, outputs: 1280, bias: true}}
  # Their second halves.
  - count: 7
    positions: 64
    operators:
      - {name: time projection, matmul: {inputs: 1280, outputs: 1280, positions: 1, bias: true}}
      - {name: group norm, group_norm: {channels: 1280}}
      - {name: convolution, convolution: {inputs: 1280, outputs: 1280, kernel: 3, bias: true}}
      - {name: residual, elementwise: {values: 3840}}
  # The transformer block in the middle.
  - positions: 64
    operators:
      - {name: group norm, group_norm: {channels: 1280}}
      - {name: linear in, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: layer norm, elementwise: {values: 5120}, vectors: 2560}
      - {name: qkv, matmul: {inputs: 1280, outputs: 3840}}
      - {name: self-attention, attention: {heads: 20, head_dim: 64}}
      - {name: attention output, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: layer norm, elementwise: {values: 5120}, vectors: 2560}
      - {name: queries, matmul: {inputs: 1280, outputs: 1280}}
      - {name: text keys and values, matmul: {inputs: 1024, outputs: 2560, positions: 77}}
      - {name: cross-attention, attention: {heads: 20, head_dim: 64, keys: 77}}
      - {name: attention output, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: layer norm, elementwise: {values: 5120}, vectors: 2560}
      - {name: mlp up, matmul: {inputs: 1280, outputs: 10240, bias: true}}
      - {name: gate, elementwise: {values: 15360}}
      - {name: mlp down, matmul: {inputs: 5120, outputs: 1280, bias: true}}
      - {name: linear out, matmul: {inputs: 1280, outputs: 1280, bias: true}}
      - {name: residual, elementwise: {values: 3840}}
