#pragma once

#include <vector>

#include "llmsim/training.hpp"
#include "training/footprint.hpp"
#include "training/passes.hpp"

namespace llmsim {

/// What each kind of layer takes for one micro-batch, whatever the number of stages.
struct LayerCosts {
  std::vector<Passes> passes;
  std::vector<Footprint> footprints;
};

[[nodiscard]] LayerCosts layer_costs(const ResolvedTrainingJob& resolved, const Layers& layers,
                                     const TrainingLayout& layout,
                                     const TrainingDevice& training_device);

/// One optimizer step. Allocates nothing.
[[nodiscard]] StepParts step_parts(const ResolvedTrainingJob& resolved, const StagedGraph& graph,
                                   const LayerCosts& costs, const TrainingLayout& layout,
                                   const TrainingDevice& training_device);

}  // namespace llmsim
