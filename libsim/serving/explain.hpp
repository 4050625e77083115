#pragma once

#include <string>
#include <vector>

#include "llmsim/serving.hpp"
#include "serving/resolved_job.hpp"
#include "serving/steady_state.hpp"

namespace llmsim {

/// What an answer assumes of the model and the workload, a sentence each.
[[nodiscard]] std::vector<std::string> job_assumptions(const ResolvedJob& resolved);

/// What it assumes of a system and its engine.
[[nodiscard]] std::vector<std::string> platform_assumptions(const ResolvedJob& resolved,
                                                            const Platform& platform);

/// What only some layouts assume.
[[nodiscard]] std::vector<std::string> point_assumptions(const Point& point, const Device& device);

/// Appends the sentences that `all` lacks.
void merge(std::vector<std::string>& all, const std::vector<std::string>& more);

/// A sentence on what limits a point.
[[nodiscard]] std::string bottleneck(const Estimate& estimate, const SteadyState& steady,
                                     const Device& device);

}  // namespace llmsim
