#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "llmsim/error.hpp"
#include "llmsim/interval.hpp"
#include "llmsim/progress.hpp"
#include "llmsim/training_job.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// Where a step's time goes. Communication counts only where computing does not hide it.
struct StepParts {
  Time compute;  ///< Forward, backward and recomputation on the slowest stage.
  Time tp_communication;
  Time cp_communication;
  Time ep_communication;
  Time pp_communication;
  Time dp_communication;
  Time bubble;
  Time optimizer;
  Time overhead;  ///< Waiting for the host and for slow ranks.

  /// The whole step.
  [[nodiscard]] Time total() const {
    return compute + tp_communication + cp_communication + ep_communication + pp_communication +
           dp_communication + bubble + optimizer + overhead;
  }
};

/// The memory of the fullest rank.
struct TrainingMemory {
  Bytes weights;
  Bytes gradients;
  Bytes optimizer;
  Bytes activations;
  Bytes runtime;  ///< The driver's context and communication buffers.
  Bytes capacity;
  Bytes host;  ///< Tables in the host's memory, with their optimizer's state.

  /// What the framework's allocator holds at its peak.
  [[nodiscard]] Bytes allocated() const { return weights + gradients + optimizer + activations; }
};

/// What a token budget takes.
struct TrainingCost {
  Time time;
  std::optional<Energy> energy;  ///< At the facility's meter. Empty when the GPU has no TDP.
  std::optional<Money> money;    ///< Empty when the system has no price.
};

/// What failures take from a run that saves checkpoints as often as is best.
struct Failures {
  Time mtbf;  ///< Of the whole run.
  Time checkpoint_interval;
  double useful_share = 0;           ///< 0 if the run fails faster than it can restart.
  std::optional<TrainingCost> cost;  ///< Failures included. Empty without a budget or progress.
};

/// One layout's steady state.
struct TrainingPoint {
  TrainingLayout layout;
  Time step;
  std::optional<Interval<Time>> step_interval;
  StepParts parts;
  TrainingMemory memory;
  double tok_s_per_gpu = 0;
  /// The model's FLOPs over the dense peak of the training precision. It counts causal attention,
  /// and no recomputation.
  double mfu = 0;
  std::optional<TrainingCost> cost;  ///< Without failures. Empty without a token budget.
  bool projected = false;  ///< From shares of the datasheet, and not from measured software.
  /// Of all the GPUs. Empty unless the model lists its operators, and so counts samples as tokens.
  std::optional<double> samples_per_s;
};

/// The best layouts for a job.
struct Training {
  /// Fastest first: the best for each of up to ten sets of degrees. Never empty.
  std::vector<TrainingPoint> points;
  Failures failures;  ///< Of the first point.
  std::string framework;
  bool price_estimated = false;  ///< No purchase price is public.
  Flops flops_per_token;         ///< The count behind `mfu`.
  std::vector<std::string> assumptions;
  std::vector<std::string> caveats;  ///< Why the intervals are wider than for a measured case.
  std::int64_t evaluated = 0;
  Time search_time;
};

/// Searches what `search` leaves open. Throws InputError, also for pins that do not divide the
/// model, the GPUs or the batch.
[[nodiscard]] Outcome<Training> train(const TrainingJob& job, const TrainingSearch& search,
                                      const Progress& progress = {});

}  // namespace llmsim
