#pragma once

#include <optional>

#include "llmsim/replay.hpp"
#include "replay/simulation.hpp"

namespace llmsim {

/// The figures of a journal in which some request was served. `users` is set for a closed loop.
[[nodiscard]] Replay statistics_of(EventLog journal, int gpus, const RequestLimits& limits,
                                   std::optional<int> users);

}  // namespace llmsim
