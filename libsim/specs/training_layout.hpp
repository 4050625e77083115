#pragma once

#include <optional>
#include <string>

#include "llmsim/training_job.hpp"

namespace llmsim {

/// The GPUs that hold one copy of the experts between them; `tp` for a dense model.
[[nodiscard]] int expert_group(const Model& model, const TrainingLayout& layout);

/// Micro-batches that pass through one pipeline in a step.
[[nodiscard]] inline int micro_batches(int global_batch, const TrainingLayout& layout) {
  return global_batch / layout.dp / layout.micro_batch;
}

/// The layers of a fullest stage.
[[nodiscard]] inline int stage_layers(int depth, int pp) { return (depth + pp - 1) / pp; }

/// The pins, and the defaults of a layout for whatever is open.
[[nodiscard]] TrainingLayout pinned_layout(const TrainingSearch& pins);

/// Why a layout cannot run a job, with the numbers; empty if it can. Memory is not looked at.
[[nodiscard]] std::optional<std::string> layout_fault(const TrainingJob& job,
                                                      const TrainingLayout& layout);

/// The same test without the message.
[[nodiscard]] bool runs(const TrainingJob& job, const TrainingLayout& layout);

/// The flags of `llmsim train` that pin the layout.
[[nodiscard]] std::string as_flags(const TrainingLayout& layout);

}  // namespace llmsim
