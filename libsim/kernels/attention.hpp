#pragma once

#include <algorithm>
#include <limits>

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

/// The most keys that a query reads, beside the recent ones.
[[nodiscard]] inline double key_limit(const AttentionShape& shape) {
  constexpr double all = std::numeric_limits<double>::infinity();
  return std::min(shape.window.value_or(all), shape.top_k.value_or(all));
}

/// Sequences that each add `queries` tokens to `cached` earlier ones.
struct Sequences {
  double count = 0;
  double queries = 1;
  double cached = 0;

  friend bool operator==(const Sequences&, const Sequences&) = default;
};

/// The keys that the first `length` queries of a causal sequence see, summed.
[[nodiscard]] double visible_pairs(const AttentionShape& shape, double length);

[[nodiscard]] Cost decode_attention_cost(const AttentionShape& shape, const Sequences& batch,
                                         const Device& device);

[[nodiscard]] Cost prefill_attention_cost(const AttentionShape& shape, const Sequences& batch,
                                          const Device& device);

[[nodiscard]] Cost scan_cost(const Scan& op, const Sequences& decoding, const Sequences& prompts,
                             const Device& device);

}  // namespace llmsim
