#pragma once

#include "llmsim/plan.hpp"
#include "search/fleet_search.hpp"

namespace llmsim {

/// A fleet whose replay met the limits at the 99th percentile.
struct ConfirmedFleet {
  SizedFleet fleet;
  Replay replayed;
  double margin = 1;  ///< The rate that it was sized for, over the rate that it was asked to serve.
};

/// The smallest fleet that passes, among those sized for more load and for tighter means. Each is
/// replayed at `requests_per_s`, on the need's trace or else on Poisson arrivals.
[[nodiscard]] Outcome<ConfirmedFleet> confirm_tails(const Job& job, const Space& space,
                                                    const Need& need, double requests_per_s);

}  // namespace llmsim
