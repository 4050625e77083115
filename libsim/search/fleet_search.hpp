#pragma once

#include <optional>
#include <vector>

#include "search/capacity.hpp"
#include "search/readers.hpp"
#include "search/space.hpp"
#include "serving/solve.hpp"

namespace llmsim {

/// No pool of a fleet is larger.
inline constexpr int most_pool_gpus = 1 << 19;

/// Workers in whole servers, and how they fare at a rate.
struct SizedFleet {
  Pools pools;
  Solution solution;
  int servers = 0;
};

/// Sizes fleets of one system. What does not depend on the rate is worked out once.
class FleetSearch {
 public:
  explicit FleetSearch(const Space& space);
  FleetSearch(const FleetSearch&) = delete;
  FleetSearch& operator=(const FleetSearch&) = delete;
  FleetSearch(FleetSearch&&) = delete;
  FleetSearch& operator=(FleetSearch&&) = delete;
  ~FleetSearch() = default;

  /// The fewest servers, then the fewest GPUs at work, that meet the limits when requests arrive at
  /// random. No pool of the answer can spare a worker.
  [[nodiscard]] std::optional<SizedFleet> smallest(double requests_per_s) const;

 private:
  const Space* space_;
  std::vector<Worker> workers_;
  std::vector<Worker> prefill_workers_;
  std::vector<Capacity> aggregated_;
  std::vector<Capacity> decoders_;
  std::vector<Reader> readers_;
};

}  // namespace llmsim
