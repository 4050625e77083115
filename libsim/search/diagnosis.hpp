#pragma once

#include <string>
#include <vector>

#include "llmsim/error.hpp"
#include "search/space.hpp"

namespace llmsim {

/// The limit that leaves a search with no point, and the nearest change that gives one.
[[nodiscard]] Infeasible diagnose(const Space& space);

/// Says that the limit on TTFT is the default and how to lift it; empty for any other limit.
[[nodiscard]] std::vector<std::string> limit_assumptions(const Search& search);

}  // namespace llmsim
