#pragma once

#include <optional>

#include "search/space.hpp"

namespace llmsim {

/// A worker, and the most that it serves within the limits when load is steady.
struct Capacity {
  const Worker* worker = nullptr;
  int prefill_chunk = 0;  ///< 0 in a decode pool.
  int seats = 0;
  double requests_per_s = 0;
};

/// Errs high by one user, since a fleet may share its users out in fractions. Empty if not even one
/// user is served within the limits.
[[nodiscard]] std::optional<Capacity> aggregated_capacity(const Space& space, const Worker& worker,
                                                          int chunk);

/// The same for a worker that only decodes.
[[nodiscard]] std::optional<Capacity> decode_capacity(const Space& space, const Worker& worker);

/// The wait for a seat in a decode pool, at the smallest batch that keeps up. Errs low.
[[nodiscard]] Time least_seat_wait(const Space& space, const Capacity& decoder, int workers,
                                   double requests_per_s);

}  // namespace llmsim
