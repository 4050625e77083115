#pragma once

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

[[nodiscard]] Cost matmul_cost(const Matmul& op, double tokens, const Device& device);

/// Reading and writing `traffic` in HBM, after a wait.
[[nodiscard]] Cost stream_cost(Bytes traffic, Time latency, const Device& device);

[[nodiscard]] Cost elementwise_cost(const Elementwise& op, double tokens, const Device& device);

}  // namespace llmsim
