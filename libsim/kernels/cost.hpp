#pragma once

#include <algorithm>

#include "llmsim/operator_time.hpp"
#include "llmsim/precision.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// Activations are 16-bit between operators.
inline constexpr Bytes activation_size = 2 * byte;

/// Weights are 16-bit unless their work says otherwise.
[[nodiscard]] Encoding encoding_of(const auto& work) {
  return work.encoding.value_or(Encoding::bf16);
}
[[nodiscard]] Bytes weight_size_of(const auto& work) { return work.weight_size.value_or(2 * byte); }

struct Cost {
  Time time;
  Bound bound = Bound::latency;
};

/// A fixed time, and one for each token.
struct Line {
  Time fixed;
  Time each;

  [[nodiscard]] Time at(double tokens) const { return fixed + tokens * each; }
};

/// Two activities that run side by side. When they are equally long, the share `unhidden` of one is
/// exposed; the exposed part fades as they grow apart.
[[nodiscard]] inline Time overlapped(Time a, Time b, double unhidden) {
  const Time longer = std::max(a, b);
  const Time shorter = std::min(a, b);
  return shorter > Time{} ? longer + unhidden * (shorter / longer) * shorter : longer;
}

/// Labels a kernel's time with the largest of its terms.
[[nodiscard]] inline Cost labelled(Time time, Time latency, Time memory, Time compute) {
  if (latency > memory && latency > compute) return {time, Bound::latency};
  return {time, compute > memory ? Bound::compute : Bound::memory};
}

/// A wait, then a transfer.
[[nodiscard]] inline Cost transfer_cost(Time latency, Time transfer) {
  return {latency + transfer, latency > transfer ? Bound::latency : Bound::network};
}

}  // namespace llmsim
