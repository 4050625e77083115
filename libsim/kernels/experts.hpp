#pragma once

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

/// The routed experts of one layer on one GPU: top-k, permutation, matmuls and weighted sum.
struct RoutedExperts {
  double hidden = 0;
  double width = 0;  ///< Of this GPU's slice of an expert.
  double matrices = 3;
  double local = 0;  ///< Experts on this GPU, spare copies included.
  double ranks = 1;  ///< The expert-parallel degree.
  double top_k = 0;
  double spare_share = 0;     ///< Spare copies over distinct experts.
  bool dealt_evenly = false;  ///< As in a benchmark with balanced routing.
  Encoding encoding = Encoding::bf16;
  Bytes weight_size = 2 * byte;

  friend bool operator==(const RoutedExperts&, const RoutedExperts&) = default;
};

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
