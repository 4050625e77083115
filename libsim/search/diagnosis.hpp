#pragma once

#include "llmsim/error.hpp"
#include "search/space.hpp"

namespace llmsim {

/// The limit that leaves a search with no point, and the nearest change that gives one.
[[nodiscard]] Infeasible diagnose(const Space& space);

}  // namespace llmsim
