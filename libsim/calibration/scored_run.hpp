#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "llmsim/catalogue.hpp"
#include "llmsim/units.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// A training benchmark's run: a simulated step, scored with the inputs of a study's file.
struct ScoredRun {
  std::optional<Time> score;     ///< Empty when the run does not fit, which `working` explains.
  std::optional<FlopRate> rate;  ///< For one GPU, by the file's count of FLOPs if it has one.
  std::optional<Money> cost;     ///< Of the scored time.
  std::string working;
  std::string rate_working;
};

/// `run` is an entry of `runs` in a file in `folder`. Throws InputError.
[[nodiscard]] ScoredRun score_run(const Field& run, const std::filesystem::path& folder,
                                  const Settings& settings);

/// The measured rows that the catalogue's studies simulate. No fit from scratch sees them.
[[nodiscard]] std::set<std::string> studied_cases();

}  // namespace llmsim
