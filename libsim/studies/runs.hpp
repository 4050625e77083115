#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "calibration/scored_run.hpp"
#include "llmsim/study.hpp"

namespace llmsim {

/// An entry of a study's `runs`, scored, with all that it takes to score it again.
struct StudyRun : ScoredRun {
  Field entry;
  std::filesystem::path folder;
  Settings settings;
  TrainingScenario scenario;
  std::vector<Assumption> assumptions;  ///< Of its scenario.
};

using StudyRuns = std::map<std::string, StudyRun, std::less<>>;

/// `entry` is in a file in `folder`. Throws InputError.
[[nodiscard]] StudyRun read_run(const Field& entry, const std::filesystem::path& folder,
                                const Settings& settings);

/// Whether a run's model lists its operators. Throws InputError.
[[nodiscard]] bool is_listed_run(const Field& entry, const std::filesystem::path& folder);

/// Those that mean something to such a run, when they are given for language models too.
[[nodiscard]] Settings for_listed_runs(Settings settings);

/// Fills in a row that has a `measure`. Throws InputError.
void measure_run(StudyRow& row, const Field& field, const StudyRuns& runs);

}  // namespace llmsim
