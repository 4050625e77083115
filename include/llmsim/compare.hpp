#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "llmsim/economics.hpp"
#include "llmsim/error.hpp"
#include "llmsim/progress.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/serving.hpp"
#include "llmsim/training.hpp"

namespace llmsim {

/// A whole question about serving or training.
using Scenario = std::variant<ServingScenario, TrainingScenario>;

/// Reads a catalogue name or a path. Settings that start with `scenario.` change its keywords.
/// Throws InputError.
[[nodiscard]] Scenario load_scenario(const std::string& name_or_path,
                                     const Settings& settings = {});

/// The name used in output.
[[nodiscard]] std::string to_string(Cause cause);

/// One scenario's best, or why it has none.
struct Side {
  std::variant<Point, TrainingPoint, Infeasible> best;
  /// Tokens for a GPU-second, a dollar or a megawatt-second; output tokens when serving. Empty if
  /// infeasible.
  std::optional<double> throughput;
  /// For a serving side that misses its limits: the most that it reaches, within the limit on TTFT
  /// if it can meet that.
  std::optional<double> best_tok_s_per_user;
  bool price_estimated = false;
  std::optional<Time> max_ttft;  ///< The limit in force. Empty with none, and in training.
};

/// A step of a waterfall. It has several causes when the mixtures between them are infeasible.
struct WaterfallStep {
  std::vector<Cause> causes;
  double factor = 1;
  Side side;  ///< After the step.
};

/// A cause's part of the ratio, averaged in the logarithm over all orders.
struct CauseShare {
  Cause cause{};
  double factor = 1;
};

/// The same for a part of software, such as `kernel_efficiency` or `host_time`.
struct SoftwareShare {
  std::string cause;
  double factor = 1;
};

/// `b` over `a`, and why.
struct Comparison {
  Side a;
  Side b;
  std::optional<double> ratio;           ///< Empty if a side is infeasible.
  std::vector<WaterfallStep> waterfall;  ///< From `a` to `b`, through the causes that differ.
  std::vector<CauseShare> shares;        ///< One for each cause. They multiply to the ratio.
  int mixtures = 0;                      ///< Searched, the two sides included.
  int infeasible_mixtures = 0;
  /// Set when the sides differ only in that one is a projection. They multiply to the ratio.
  std::vector<SoftwareShare> software_shares;
};

/// How to compare.
struct CompareOptions {
  Per per = Per::gpu;
  std::vector<Cause> order;  ///< The first steps of the waterfall. The rest follow as declared.
  bool attribute = true;     ///< Without it there is only the ratio, from two searches.
  std::optional<int> threads;
};

/// Searches every mixture of the two scenarios. Where one is infeasible, the causes on the way to
/// the next feasible one share that jump equally. Throws InputError.
[[nodiscard]] Comparison compare(const Scenario& a, const Scenario& b,
                                 const CompareOptions& options = {}, const Progress& progress = {});

}  // namespace llmsim
