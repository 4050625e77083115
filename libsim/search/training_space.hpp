#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "llmsim/training.hpp"
#include "training/account.hpp"

namespace llmsim {

/// A layout with its parts and memory, and how far it lies from what was wished for.
struct Contender {
  TrainingPoint point;
  double distance = 0;
};

/// Nearest first, then fastest, then simplest.
[[nodiscard]] bool comes_before(const Contender& a, const Contender& b);

struct Survey {
  /// In order: the first for each `tp`, `cp`, `pp` and `ep` at which something fits.
  std::vector<Contender> fitting;
  std::optional<TrainingPoint> leanest;  ///< Of those that run but do not fit.
  std::int64_t evaluated = 0;
};

/// Covers every layout that keeps `pins`. Distances are from the pins of `wish`. Sharded
/// gradients inside a pipeline, which few frameworks run well, are tried only if they are pinned.
[[nodiscard]] Survey survey(const TrainingSetup& setup, const TrainingSearch& pins,
                            const TrainingSearch& wish, const Progress& progress);

/// `train`, for a search that is checked already.
[[nodiscard]] Outcome<Training> train(const TrainingSetup& setup, const TrainingSearch& search,
                                      const Progress& progress);

}  // namespace llmsim
