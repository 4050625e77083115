#pragma once

#include "base/names.hpp"
#include "llmsim/training_job.hpp"
#include "options/option.hpp"

namespace llmsim {

inline constexpr int most_training_gpus = 1 << 20;

[[nodiscard]] const Rows<TrainingJob>& training_job_rows();
[[nodiscard]] const Rows<TrainingSearch>& training_search_rows();

/// Everything but the model, which the caller has loaded.
[[nodiscard]] TrainingJob read_training_job(const Field& options, Model model,
                                            const Settings& settings);

/// Everything but the system, which the caller has loaded.
[[nodiscard]] TrainingSearch read_training_search(const Field& options, System system);

/// Both, with the model and the system that the keywords name.
[[nodiscard]] TrainingScenario read_training_scenario(const Field& options,
                                                      const Settings& settings);

// The ranges alone. Each throws InputError.
void check(const TrainingJob& job);
void check(const TrainingSearch& search);

}  // namespace llmsim
