#pragma once

#include <vector>

#include "llmsim/training.hpp"
#include "training/device.hpp"
#include "training/resolved_job.hpp"

namespace llmsim {

/// Parameters on one GPU, before data parallelism splits anything.
struct Parameters {
  Bytes weights;
  double trained = 0;
};

/// What some layers keep on one GPU.
struct Footprint {
  Parameters dense;
  Parameters experts;  ///< They have fewer copies, so data parallelism splits them less.
  Bytes saved;         ///< Activations that one micro-batch keeps for its backward pass.
  Bytes working;       ///< What it would keep without recomputation.
  Bytes tables;        ///< This GPU's rows of sharded tables, which have no copies.
  Bytes table_state;   ///< AdaGrad's, as large as the rows that learn.
  Bytes host;          ///< Both, for tables in the host's memory.
};

/// The footprint of each segment. It does not depend on the pipeline.
[[nodiscard]] std::vector<Footprint> footprints(const ResolvedTrainingJob& resolved,
                                                const Layers& layers, const TrainingLayout& layout,
                                                const TrainingConstants& constants);

/// The sum over a stage's layers. `working` is the largest layer's, plus the output head's.
[[nodiscard]] Footprint stage_footprint(const ResolvedTrainingJob& resolved,
                                        const StagedGraph& graph, const Stage& stage,
                                        const std::vector<Footprint>& segments);

/// The GPUs that hold copies of each dense parameter, and of each expert.
struct Replicas {
  int dense = 1;
  int experts = 1;
};

[[nodiscard]] Replicas replicas_of(const ResolvedTrainingJob& resolved,
                                   const TrainingLayout& layout);

/// The memory of a rank of the stage at `position`, counted from 0.
[[nodiscard]] TrainingMemory rank_memory(const ResolvedTrainingJob& resolved,
                                         const Footprint& stage, int position,
                                         const TrainingLayout& layout,
                                         const TrainingDevice& training_device);

/// The memory of the fullest rank.
[[nodiscard]] TrainingMemory fullest_rank(const ResolvedTrainingJob& resolved,
                                          const StagedGraph& graph,
                                          const std::vector<Footprint>& segments,
                                          const TrainingLayout& layout,
                                          const TrainingDevice& training_device);

[[nodiscard]] inline bool fits(const TrainingMemory& memory) {
  return memory.allocated() + memory.runtime <= memory.capacity;
}

}  // namespace llmsim
