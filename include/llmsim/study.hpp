#pragma once

#include <optional>
#include <string>
#include <vector>

#include "llmsim/catalogue.hpp"

namespace llmsim {

/// A published figure beside ours.
struct StudyRow {
  std::string id;
  std::string title;
  std::string unit;  ///< `x` for a ratio.
  std::optional<double> published;
  std::optional<double> simulated;  ///< Empty when there is no answer, which `working` explains.
  std::string working;              ///< The figures from which `simulated` follows.
};

/// A set of published claims, simulated.
struct Study {
  std::string name;
  std::string title;
  std::vector<StudyRow> rows;
  std::vector<std::string> notes;
};

/// Runs a study of the catalogue, or a file. The settings change every side. Throws InputError.
[[nodiscard]] Study study(const std::string& name_or_path, const Settings& settings = {});

}  // namespace llmsim
