#pragma once

#include "base/names.hpp"
#include "llmsim/training_job.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

inline constexpr int most_training_gpus = 1 << 20;

// As in options/options.hpp, each keyword is the name of the member that it sets.

/// Everything but the model, which the caller has loaded. `framework` and `as_of` name the
/// software, and `tokens` takes `15T`, `300B` or `1.5e12`.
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
