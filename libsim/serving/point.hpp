#pragma once

#include "serving/solve.hpp"

namespace llmsim {

/// The mean time to the first token in the first wave, when all users start at once.
[[nodiscard]] Time burst_ttft(const Pools& pools, const Solution& solution,
                              const Device& prefill_device);

/// The public figures of a solution that fits. `prefill` is the platform that reads prompts.
[[nodiscard]] Point make_point(const ResolvedJob& resolved, const Pools& pools,
                               const Solution& solution, const Platform& platform,
                               const Platform& prefill);

}  // namespace llmsim
