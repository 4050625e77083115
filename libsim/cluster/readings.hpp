#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "llmsim/cluster.hpp"

namespace llmsim {

/// One measurement against what is expected of it.
struct ClusterReading {
  std::string part;  ///< Empty if it counts for stability alone.
  std::string test;  ///< Readings with the same one repeat each other.
  double ratio = 1;  ///< Above 1 is better than expected.
  bool across_domains = false;
};

using Readings = std::vector<ClusterReading>;

/// Of a part's readings, or only of those on one tier. Empty if there are none.
[[nodiscard]] std::optional<double> median_ratio(const Readings& readings, std::string_view part,
                                                 std::optional<bool> across_domains = {});

/// What the results measure. Rejected runs and figures that cannot be true go on the card.
[[nodiscard]] std::vector<ClusterReading> readings_of(const System& system, int gpus,
                                                      const ClusterResults& results,
                                                      Scorecard& card);

}  // namespace llmsim
