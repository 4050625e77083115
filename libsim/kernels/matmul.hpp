#pragma once

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

/// Activations [tokens, inputs] times weights [inputs, outputs], on one GPU.
struct Matmul {
  double inputs = 0;
  double outputs = 0;
  Encoding encoding = Encoding::bf16;
  Bytes weight_size = 2 * byte;  ///< For each value, scales included.

  friend bool operator==(const Matmul&, const Matmul&) = default;
};

[[nodiscard]] Cost matmul_cost(const Matmul& op, double tokens, const Device& device);

/// Reading and writing `traffic` in HBM, after a wait.
[[nodiscard]] Cost stream_cost(Bytes traffic, Time latency, const Device& device);

/// Kernels that only stream activations: norms, activation functions, lookups and sampling.
struct Elementwise {
  Bytes traffic;  ///< Read and written for each token.
  double kernels = 1;

  friend bool operator==(const Elementwise&, const Elementwise&) = default;
};

[[nodiscard]] Cost elementwise_cost(const Elementwise& op, double tokens, const Device& device);

}  // namespace llmsim
