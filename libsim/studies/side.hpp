#pragma once

#include <optional>

#include "llmsim/compare.hpp"

namespace llmsim {

using Best = decltype(Side::best);

[[nodiscard]] Scenario on_threads(Scenario scenario, std::optional<int> threads);

/// A scenario's best point, with no word on why there is none. Throws InputError.
[[nodiscard]] Best searched(const Scenario& scenario, const Progress& progress);

/// Throws InputError if the scenario's system lacks the price or the power to divide by.
[[nodiscard]] Side side_of(Best best, const Scenario& scenario, Per per);

/// Searches, and explains a failure. Throws InputError.
[[nodiscard]] Side whole_side(const Scenario& scenario, Per per, const Progress& progress);

}  // namespace llmsim
