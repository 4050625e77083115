#pragma once

// The kernels of models that list their operators. No table times them, so each takes the form and
// the constants of the nearest kernel that is measured.

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

[[nodiscard]] inline double weight_count(const Convolution& op) {
  return op.kernel * op.kernel * op.inputs / op.groups * op.outputs;
}

/// The values that it reads for each token.
[[nodiscard]] inline double input_count(const Convolution& op) {
  return op.positions * op.stride * op.stride * op.inputs;
}

/// Of a convolution or of full attention, for each token. 0 for other work.
[[nodiscard]] double multiply_adds(const Work& work);

[[nodiscard]] Cost convolution_cost(const Convolution& op, double tokens, const Device& device);

/// One kernel reads the input for its moments, and another reads it again and writes the output.
[[nodiscard]] inline Elementwise as_stream(const GroupNorm& op) {
  return {.traffic = 3 * op.positions * op.channels * activation_size, .kernels = 2};
}

[[nodiscard]] Cost full_attention_cost(const FullAttention& op, double tokens,
                                       const Device& device);

/// One pass over the rows that some tokens look up.
struct GatherCost {
  Time gpu;     ///< In HBM.
  Time fabric;  ///< Sending them to the ranks that asked.
  Time host;    ///< On the link to the host.
};

/// Throws InputError for a table on a host that the system does not describe.
[[nodiscard]] GatherCost gather_cost(const Gather& op, double tokens, const Device& device);

}  // namespace llmsim
