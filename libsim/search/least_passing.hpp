#pragma once

#include <algorithm>
#include <optional>
#include <ranges>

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
  return *std::ranges::partition_point(std::views::iota(low, high),
                                       [&](int count) { return !passes(count); });
}

}  // namespace llmsim
