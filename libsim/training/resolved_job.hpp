#pragma once

#include <memory>

#include "graph/stages.hpp"
#include "llmsim/training_job.hpp"

namespace llmsim {

/// A training job on one kind of GPU, with its choices settled.
struct ResolvedTrainingJob {
  TrainingJob job;       ///< Its model includes the prediction layers that are trained.
  Encoding precision{};  ///< The job's, or the next wider one that the GPU multiplies.
  int heads = 1;         ///< How often the output head runs: once more for each prediction layer.
  double parameters = 0;
  Flops flops_per_token;                 ///< Forward and backward, with causal attention.
  std::shared_ptr<const Layers> edited;  ///< A user's layers, for the one layout that is searched.

  [[nodiscard]] bool frozen() const { return job.task == Task::lora; }
  [[nodiscard]] double step_tokens() const { return 1.0 * job.seq_len * job.global_batch; }
};

/// Checks the job. Throws InputError.
[[nodiscard]] ResolvedTrainingJob resolve(const TrainingJob& job, const Gpu& gpu);

/// The forward graph of each kind of layer, which training shares with serving. It depends on
/// `tp`, `ep` and the expert group alone, and for sharded tables on `dp`.
[[nodiscard]] std::shared_ptr<const Layers> build_layers(const ResolvedTrainingJob& resolved,
                                                         const TrainingLayout& layout, int domain);

/// Those layers, cut into `pp` stages.
[[nodiscard]] StagedGraph build_graph(std::shared_ptr<const Layers> layers, int pp);

/// Makes a job run the layers of `after`, which are those of `before` at `layout`, edited.
void apply_edits(ResolvedTrainingJob& resolved, const TrainingLayout& layout,
                 const StagedGraph& before, const StagedGraph& after);

/// Whether a forward graph's operator runs in training, which neither decodes nor samples.
[[nodiscard]] bool runs_in_training(const Operator& op);

/// The parameters of the low-rank adapter beside an operator, if it has one.
[[nodiscard]] double adapter_parameters(const Operator& op, const ResolvedTrainingJob& resolved);

}  // namespace llmsim
