#pragma once

#include <optional>
#include <string>
#include <vector>

#include "llmsim/error.hpp"
#include "llmsim/progress.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/serving.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// The cost of a million output tokens with one input lowered and raised. Empty where nothing is
/// feasible then.
struct Swing {
  std::string input;
  std::optional<Money> lowered;
  std::optional<Money> raised;
};

/// The prices at which a system's tokens would cost what the first system's do.
struct Tie {
  Point point;  ///< The system's best.
  MoneyRate per_gpu;
  std::optional<Money> server;  ///< Empty if not even a free server would do, or none is bought.
};

/// What the cost of a token hangs on.
struct Sensitivity {
  Point point;                ///< The first system's best within the limits.
  std::vector<Swing> swings;  ///< Of the first system, widest first.
  std::vector<Tie> ties;      ///< For each other system that is feasible.
  std::vector<Infeasible> infeasible;
  std::vector<std::string> assumptions;
};

/// The share by which inputs move unless another is given.
inline constexpr double usual_change = 0.2;

/// Moves each input by the share `change` either way, as far as it may go, and searches again.
/// Throws InputError, also if the first system has no price.
[[nodiscard]] Outcome<Sensitivity> sensitivity(const Job& job, const Search& search,
                                               double change = usual_change,
                                               const Progress& progress = {});

}  // namespace llmsim
