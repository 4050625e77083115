#pragma once

// What the GPU's results should be, in double precision.

#include <cstdint>
#include <functional>
#include <vector>

#include "host/formats.hpp"
#include "host/plan.hpp"

namespace microbench {

/// One element of an output, which is a sum of terms.
struct Expected {
  std::int64_t index = 0;
  double value = 0;
  double spread = 0;  ///< The root of the sum of the terms' squares, which sets rounding's scale.
};

/// A tensor within a pattern.
struct Operand {
  const Pattern& data;
  std::int64_t start = 0;        ///< In elements.
  std::uint64_t scale_seed = 0;  ///< Of `block_scale`; NVFP4 only.

  /// The element at a row-major index, without its scale.
  [[nodiscard]] double at(std::int64_t index) const { return data.at(start + index); }
};

/// `count` indices below `size`: the first, the last and random ones; or all, if they are no more.
[[nodiscard]] std::vector<std::int64_t> sample_indices(std::int64_t size, int count);

/// The per-tensor scale of each FP8 operand. It is not 1, so that the check notices if it is lost.
inline constexpr float fp8_scale = 0.5;

/// A sample of the product's elements.
[[nodiscard]] std::vector<Expected> expect_gemm(const GemmShape& shape, const Operand& activations,
                                                const Operand& weights);

/// The whole output of `heads` sampled heads.
[[nodiscard]] std::vector<Expected> expect_attention(const AttentionShape& shape,
                                                     const Operand& queries, const Operand& cache,
                                                     int heads);

/// A sample of the output on `rank`, given every rank's input.
[[nodiscard]] std::vector<Expected> expect_collective(const CollectiveShape& shape,
                                                      const std::vector<Operand>& inputs, int rank);

/// A sample of a copy of `elements`, which must be exact.
[[nodiscard]] std::vector<Expected> expect_copy(const Operand& source, std::int64_t elements);

/// Throws std::runtime_error unless `read` gives every element to within rounding.
void verify(const std::vector<Expected>& expected, const std::function<float(std::int64_t)>& read);

}  // namespace microbench
