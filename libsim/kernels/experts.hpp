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

/// Coefficients of variation of the experts' popularity.
struct Skews {
  double in_step = 0;        ///< Among the tokens of one step, which decides how many are touched.
  double lasting = in_step;  ///< Over many steps, which decides the load of a rank.
};

/// How tokens fall on the experts of the busiest rank.
class ExpertRouter {
 public:
  /// `rebalancing` is how strongly spare copies even out the ranks.
  ExpertRouter(const RoutedExperts& op, Skews skews, double rebalancing);

  /// `tokens` counts the whole expert-parallel group.
  [[nodiscard]] ExpertLoad load(double tokens) const;

 private:
  [[nodiscard]] double untouched_share(double tokens) const;

  bool dealt_evenly_;
  double local_;
  double rows_per_token_;       ///< On a rank, on average.
  double most_rows_per_token_;  ///< If a token picked only experts of this rank.
  double deviations_;           ///< Of the busiest rank above the mean.
  double rank_variance_;        ///< Of a rank's popularity, over its square.
  double step_variance_;
  double pick_;       ///< The chance that a token picks a given expert.
  double pick_rate_;  ///< The rate of a Poisson draw with that chance.
};

[[nodiscard]] inline ExpertLoad expert_load(const RoutedExperts& op, double tokens, Skews skews,
                                            double rebalancing = 0) {
  return ExpertRouter(op, skews, rebalancing).load(tokens);
}

/// One layer's experts on one device, for any number of tokens.
struct ExpertCurve {
  ExpertRouter router;
  Time floor;
  Time routing;       ///< At its widest.
  Time per_expert;    ///< To read its weights.
  Time per_row;       ///< Of arithmetic.
  Time per_tile_row;  ///< To start the tiles of one expert's 128 rows.
  Time row_shuffle;
  Time token_shuffle;
  bool sees_all = false;  ///< A benchmark hands every rank all the tokens. An engine does not.

  [[nodiscard]] Cost at(double tokens) const;
};

[[nodiscard]] ExpertCurve curve_of(const RoutedExperts& op, const Device& device);

[[nodiscard]] inline Cost experts_cost(const RoutedExperts& op, double tokens,
                                       const Device& device) {
  return curve_of(op, device).at(tokens);
}

}  // namespace llmsim
