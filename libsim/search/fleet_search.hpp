#pragma once

#include <optional>
#include <vector>

#include "search/prefill_pools.hpp"
#include "search/space.hpp"
#include "serving/cluster.hpp"

namespace llmsim {

/// Workers in whole servers, and how they fare at a rate.
struct SizedFleet {
  Cluster cluster;
  Solution solution;
  int servers = 0;
};

/// The servers that hold two pools. A worker that fits in a scale-up domain never straddles two.
[[nodiscard]] int servers_for(const System& system, const Layout& decode,
                              const std::optional<Layout>& prefill);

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

  /// A worker, and the most that it serves within the limits when load is steady.
  struct Capacity {
    const Worker* worker = nullptr;
    int prefill_chunk = 0;  ///< 0 in a decode pool.
    int seats = 0;
    double requests_per_s = 0;
    Time holding;  ///< For which a request keeps its seat then.
  };

 private:
  const Space* space_;
  std::vector<Worker> workers_;
  std::vector<Capacity> aggregated_;
  std::vector<Capacity> decoders_;
  std::vector<Reader> readers_;
};

}  // namespace llmsim
