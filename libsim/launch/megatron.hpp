#pragma once

#include "launch/script.hpp"
#include "llmsim/training_job.hpp"

namespace llmsim {

/// Trains a dense model of one kind of block from random weights, on made-up tokens. It runs on
/// each of `nodes`, with `NODE_RANK` and `HEAD_ADDR` set, and finds Megatron-LM in `MEGATRON_DIR`.
[[nodiscard]] Script megatron_script(const TrainingJob& job, const TrainingLayout& layout,
                                     const System& system, int nodes, int steps);

}  // namespace llmsim
