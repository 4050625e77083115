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

[[nodiscard]] LayerCosts layer_costs(const Course& course, const Layers& layers,
                                     const TrainingLayout& layout, const Trainer& trainer);

/// One optimizer step. Allocates nothing.
[[nodiscard]] StepParts step_parts(const Course& course, const CostGraph& graph,
                                   const LayerCosts& costs, const TrainingLayout& layout,
                                   const Trainer& trainer);

}  // namespace llmsim
