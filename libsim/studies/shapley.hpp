#pragma once

#include <optional>
#include <span>
#include <vector>

namespace llmsim {

/// Each player's mean gain over all orders of joining. `values` has one for each coalition, whose
/// index has a bit for each member. The first and the last must be known. A gain that spans
/// coalitions with no value is shared equally among those who joined meanwhile.
[[nodiscard]] std::vector<double> shapley_values(std::span<const std::optional<double>> values);

}  // namespace llmsim
