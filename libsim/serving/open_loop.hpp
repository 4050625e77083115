#pragma once

#include <functional>
#include <optional>

#include "serving/pools.hpp"

namespace llmsim {

/// The mean wait for one of `seats` when requests arrive at random, and each keeps its seat for
/// `holding`. Infinite if they would need all the seats on average.
[[nodiscard]] Time seat_wait(double requests_per_s, Time holding, double seats);

/// The fewest users at which a closed loop serves a rate; `most` if no fewer do.
[[nodiscard]] int users_at_rate(const Pools& pools, Drive drive, double requests_per_s, int most,
                                const Device& device, const Device& prefill_device);

/// The requests that a pool admits at once.
struct Seats {
  double count = 0;
  bool only_decode = false;  ///< A prefill pool reads requests before they take a seat.
};

struct OpenLoop {
  int users = 0;  ///< The fewest whose closed loop serves the rate.
  SteadyState steady;
};

/// Requests that arrive at random: the closed loop that just serves their rate, and the wait when
/// chance fills every seat. Empty if no number of users keeps up.
[[nodiscard]] std::optional<OpenLoop> open_loop(const std::function<SteadyState(int)>& closed_loop,
                                                Seats seats, const Demand& demand,
                                                double requests_per_s);

/// The same for a cluster, which must fit.
[[nodiscard]] std::optional<Solution> solve_open(const Pools& pools,
                                                 std::optional<int> prefill_chunk,
                                                 double requests_per_s, const Device& device,
                                                 const Device& prefill_device);

}  // namespace llmsim
