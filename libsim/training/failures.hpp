#pragma once

#include "llmsim/training.hpp"

namespace llmsim {

/// The best time between checkpoints, and what remains of a run's time. Without a cost.
[[nodiscard]] Failures failures_of(const Reliability& reliability, int gpus);

}  // namespace llmsim
