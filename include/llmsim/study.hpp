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
};

/// A set of published claims, simulated.
struct Study {
  std::string name;
  std::string title;
  std::vector<StudyRow> rows;
  std::vector<Assumption> assumptions;  ///< Of the compared scenarios, each once.
  std::vector<std::string> notes;
};

/// Runs a study of the catalogue, or a file. The settings change every side. Throws InputError.
[[nodiscard]] Study study(const std::string& name_or_path, const Settings& settings = {},
                          const Progress& progress = {});

}  // namespace llmsim
