#pragma once

#include <optional>
#include <string>
#include <vector>

#include "llmsim/catalogue.hpp"
#include "llmsim/compare.hpp"
#include "llmsim/progress.hpp"
#include "llmsim/scenario.hpp"

namespace llmsim {

/// One side of a compared row.
struct StudySide {
  std::string scenario;  ///< Its catalogue name or its path.
  std::string title;
  Side side;
  Settings settings;  ///< All that the study changes in that scenario.
};

/// A part of software, and how much higher a figure is when it is projected than when measured.
struct DistanceCause {
  std::string cause;
  double factor = 1;  ///< For the row's ratio: `of_factor` over `over_factor`.
  double of_factor = 1;
  double over_factor = 1;
};

/// A cause's part of a speed-up.
struct SpeedupFactor {
  std::string cause;  ///< One of `compare`'s, or `samples`, which is all that the runs' logs add.
  double factor = 1;
};

/// A published figure beside ours.
struct StudyRow {
  std::string id;
  std::string title;
  std::string unit;  ///< `x` for a ratio.
  std::optional<double> published;
  bool published_is_limit = false;  ///< The claim is "under" that figure.
  std::optional<double> simulated;  ///< Empty when there is no answer, which `working` explains.
  std::string working;              ///< The figures from which `simulated` follows.
  std::optional<StudySide> of;      ///< With `over`, set where two scenarios are compared.
  std::optional<StudySide> over;
  Per per = Per::gpu;
  /// In a study with a projection, a claim has two rows: this id, and this id with `-measured`.
  std::string claim;
  bool projected = false;
  std::string cause;  ///< A sentence on why the figure is what it is, or why it misses.
  std::string table;  ///< The title of the table that the row belongs to, if any.
  /// On the projected row of a rung. The factors multiply to its figure over the measured one.
  std::vector<DistanceCause> distance;
  std::vector<SpeedupFactor> factors;  ///< Of a speed-up with `split`. They multiply to it.
};

/// A set of published claims, simulated.
struct Study {
  std::string name;
  std::string title;
  std::vector<StudyRow> rows;
  std::vector<Assumption> assumptions;  ///< Of the projection and the scenarios, each once.
  std::vector<std::string> notes;
  std::vector<std::string> ladder;  ///< The claims that are shown first, as rungs.
};

/// Runs a study of the catalogue, or a file. The settings change every side. Throws InputError.
[[nodiscard]] Study study(const std::string& name_or_path, const Settings& settings = {},
                          const Progress& progress = {});

}  // namespace llmsim
