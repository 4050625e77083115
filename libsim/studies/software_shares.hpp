#pragma once

#include <optional>
#include <vector>

#include "llmsim/compare.hpp"

namespace llmsim {

/// Whether two spelt-out scenarios ask one question, of a projection and of measured software.
[[nodiscard]] bool projection_alone_differs(const Scenario& a, const Scenario& b);

/// For two such scenarios, both feasible: the Shapley factors of the parts of software, which
/// multiply to the throughput of `b` over that of `a`.
[[nodiscard]] std::vector<SoftwareShare> software_shares(const Scenario& a, const Scenario& b,
                                                         std::optional<int> threads,
                                                         const Progress& progress);

}  // namespace llmsim
