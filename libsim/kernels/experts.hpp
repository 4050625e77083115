#pragma once

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

/// What the busiest rank gets.
struct ExpertLoad {
  double rows = 0;     ///< Token-expert pairs.
  double touched = 0;  ///< Experts whose weights are read.
};

/// The skew of real traffic is `fitted` on models that skip 15 or more experts for each one that
/// they pick. It is assumed to shrink with that number, down to none when all are picked.
[[nodiscard]] double routed_skew(const RoutedExperts& op, double fitted);

/// `tokens` counts the whole expert-parallel group. `skew` is the coefficient of variation of the
/// experts' popularity; `rebalancing` is how strongly spare copies even out the ranks.
[[nodiscard]] ExpertLoad expert_load(const RoutedExperts& op, double tokens, double skew,
                                     double rebalancing = 0);

[[nodiscard]] Cost experts_cost(const RoutedExperts& op, double tokens, const Device& device);

}  // namespace llmsim
