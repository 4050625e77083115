#pragma once

#include <vector>

#include "options/serving_rows.hpp"

namespace llmsim {

// A question is a map from keywords, such as `attention_dp`, to text. Flags and Python keywords
// both take this form, so they share one parser and its errors. Each reader takes the keywords
// that are its own, leaves the rest alone, and throws InputError.

/// The system of this name, with the costs of the keyword `owner`.
[[nodiscard]] System read_system(const Field& name, const Field& options, Settings settings);

/// The one or more that the keyword `system` names.
[[nodiscard]] std::vector<System> read_systems(const Field& options, const Settings& settings);

/// The keyword `per`. `watt` ranks as `megawatt` does.
[[nodiscard]] Per per_at(const Field& options);

/// The model, workload, precision, engine and speculation. A draft model takes no settings.
[[nodiscard]] Job read_job(const Field& options, const Settings& settings);

/// One system and its layout. Any keyword of the prefill pool makes it disaggregated.
[[nodiscard]] Deployment read_deployment(const Field& options, const Settings& settings);

/// The same on a system that the caller has loaded.
[[nodiscard]] Deployment read_deployment(const Field& options, System system,
                                         const Settings& settings);

/// One or more systems, the limits, and whichever degrees are pinned.
[[nodiscard]] Search read_search(const Field& options, const Settings& settings);

/// The job and the search.
[[nodiscard]] ServingScenario read_serving_scenario(const Field& options, const Settings& settings);

/// What a plan is sized for, without its trace.
[[nodiscard]] Need read_need(const Field& options);

}  // namespace llmsim
