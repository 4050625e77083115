#pragma once

#include <algorithm>
#include <optional>

namespace llmsim {

/// The least count from `from` to `most` that passes a test which all larger ones pass too.
std::optional<int> least_passing(int from, int most, const auto& passes) {
  if (from > most) return std::nullopt;
  int low = from;
  int high = from;
  for (int step = 1; !passes(high); step *= 2) {
    if (high == most) return std::nullopt;
    low = high + 1;
    high = std::min(most, high + step);
  }
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

}  // namespace llmsim
