#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engines/novelty.hpp"
#include "llmsim/serving.hpp"
#include "serving/pools.hpp"

namespace llmsim {

/// What a deployment exercises that a calibration may or may not have seen, a phrase each.
[[nodiscard]] std::set<std::string> features_of(const ResolvedJob& resolved, const Pools& pools,
                                                const System& system, const std::string& engine);

[[nodiscard]] Novelty novelty_of(const ResolvedJob& resolved, const Pools& pools,
                                 const Platform& platform, const Platform& prefill);

[[nodiscard]] std::optional<Uncertainty> uncertainty_of(const Point& point, const Novelty& novelty,
                                                        const Platform& platform);

}  // namespace llmsim
