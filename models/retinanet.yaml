# A sample is one image of 800 x 800 pixels.
version: 1
source: MLPerf Training's reference, in github.com/mlcommons/training
assumption: Frozen batch norms and ReLU are fused into the convolution before them.
blocks:
  # The stem, and then ResNeXt-50 32x4d: the first block of each stage, and its others.
  - positions: 40000
    frozen: true
    operators:
      - {name: stem, convolution: {inputs: 3, outputs: 64, kernel: 7, stride: 2, positions: 160000}}
      - {name: pooling, elementwise: {values: 320}}
  - positions: 40000
    frozen: true
    operators:
      - {name: narrow, matmul: {inputs: 64, outputs: 128}}
      - {name: grouped, convolution: {inputs: 128, outputs: 128, kernel: 3, groups: 32}}
      - {name: widen, matmul: {inputs: 128, outputs: 256}}
      - {name: shortcut, matmul: {inputs: 64, outputs: 256}}
      - {name: residual, elementwise: {values: 768}}
  - count: 2
    positions: 40000
    frozen: true
    operators:
      - {name: narrow, matmul: {inputs: 256, outputs: 128}}
      - {name: grouped, convolution: {inputs: 128, outputs: 128, kernel: 3, groups: 32}}
      - {name: widen, matmul: {inputs: 128, outputs: 256}}
      - {name: residual, elementwise: {values: 768}}
  - positions: 10000
    operators:
      - {name: narrow, matmul: {inputs: 256, outputs: 256, positions: 40000}}
      - {name: grouped, convolution: {inputs: 256, outputs: 256, kernel: 3, groups: 32, stride: 2}}
      - {name: widen, matmul: {inputs: 256, outputs: 512}}
      - {name: shortcut, convolution: {inputs: 256, outputs: 512, kernel: 1, stride: 2}}
      - {name: residual, elementwise: {values: 1536}}
  - count: 3
    positions: 10000
    operators:
      - {name: narrow, matmul: {inputs: 512, outputs: 256}}
      - {name: grouped, convolution: {inputs: 256, outputs: 256, kernel: 3, groups: 32}}
      - {name: widen, matmul: {inputs: 256, outputs: 512}}
      - {name: residual, elementwise: {values: 1536}}
  - positions: 2500
    operators:
      - {name: narrow, matmul: {inputs: 512, outputs: 512, positions: 10000}}
      - {name: grouped, convolution: {inputs: 512, outputs: 512, kernel: 3, groups: 32, stride: 2}}
      - {name: widen, matmul: {inputs: 512, outputs: 1024}}
      - {name: shortcut, convolution: {inputs: 512, outputs: 1024, kernel: 1, stride: 2}}
      - {name: residual, elementwise: {values: 3072}}
  - count: 5
    positions: 2500
    operators:
      - {name: narrow, matmul: {inputs: 1024, outputs: 512}}
      - {name: grouped, convolution: {inputs: 512, outputs: 512, kernel: 3, groups: 32}}
      - {name: widen, matmul: {inputs: 512, outputs: 1024}}
      - {name: residual, elementwise: {values: 3072}}
  - positions: 625
    operators:
      - {name: narrow, matmul: {inputs: 1024, outputs: 1024, positions: 2500}}
      - name: grouped
        convolution: {inputs: 1024, outputs: 1024, kernel: 3, groups: 32, stride: 2}
      - {name: widen, matmul: {inputs: 1024, outputs: 2048}}
      - {name: shortcut, convolution: {inputs: 1024, outputs: 2048, kernel: 1, stride: 2}}
      - {name: residual, elementwise: {values: 6144}}
  - count: 2
    positions: 625
    operators:
      - {name: narrow, matmul: {inputs: 2048, outputs: 1024}}
      - {name: grouped, convolution: {inputs: 1024, outputs: 1024, kernel: 3, groups: 32}}
      - {name: widen, matmul: {inputs: 1024, outputs: 2048}}
      - {name: residual, elementwise: {values: 6144}}
  # The pyramid.
  - operators:
      - {name: lateral, matmul: {inputs: 2048, outputs: 256, positions: 625, bias: true}}
      - name: pyramid
        convolution: {inputs: 256, outputs: 256, kernel: 3, positions: 625, bias: true}
      - {name: lateral, matmul: {inputs: 1024, outputs: 256, positions: 2500, bias: true}}
      - {name: top-down sum, elementwise: {values: 576, positions: 2500}}
      - name: pyramid
        convolution: {inputs: 256, outputs: 256, kernel: 3, positions: 2500, bias: true}
      - {name: lateral, matmul: {inputs: 512, outputs: 256, positions: 10000, bias: true}}
      - {name: top-down sum, elementwise: {values: 576, positions: 10000}}
      - name: pyramid
        convolution: {inputs: 256, outputs: 256, kernel: 3, positions: 10000, bias: true}
      - name: pyramid
        convolution: {inputs: 256, outputs: 256, kernel: 3, stride: 2, positions: 169, bias: true}
      - name: pyramid
        convolution: {inputs: 256, outputs: 256, kernel: 3, stride: 2, positions: 49, bias: true}
  # Two heads, which run on all five levels with the same weights.
  - count: 8
    positions: 13343
    operators:
      - {name: head, convolution: {inputs: 256, outputs: 256, kernel: 3, bias: true}}
  - positions: 13343
    operators:
      - {name: classes, convolution: {inputs: 256, outputs: 2376, kernel: 3, bias: true}}
      - {name: boxes, convolution: {inputs: 256, outputs: 36, kernel: 3, bias: true}}
      - {name: loss, elementwise: {values: 4824}}
