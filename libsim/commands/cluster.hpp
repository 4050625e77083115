#pragma once

#include "commands/call.hpp"

namespace llmsim {

// The parts of `cluster run`, between which Python drives a scheduler. Each throws InputError.

/// The `tests` and the `jobs`, with their time and, at `usd_per_hour` if it is given, their cost.
[[nodiscard]] Reply run_suite(const Call& call);
/// The `runs` and the `outliers` in a table of what the jobs' logs say.
[[nodiscard]] Reply run_suite_findings(const Call& call);

}  // namespace llmsim
