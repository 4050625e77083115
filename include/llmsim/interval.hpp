#pragma once

namespace llmsim {

/// The range that holds 80% of measurements, going by rows that were left out of the fit.
template <typename Value>
struct Interval {
  Value low{};
  Value high{};
};

}  // namespace llmsim
