#pragma once

#include <vector>

#include "training/device.hpp"
#include "training/resolved_job.hpp"

namespace llmsim {

/// One micro-batch going forward and backward through some layers, on one GPU. Communication
/// counts only where it is exposed.
struct Passes {
  Time compute;
  Time tp;
  Time cp;
  Time ep;
  Time host;    ///< For which the GPU waits for launches.
  Time tables;  ///< Rows on their way. It joins the step's sync, and so is no part of the total.

  [[nodiscard]] Time total() const { return compute + tp + cp + ep + host; }

  void add(const Passes& other, double copies) {
    compute += copies * other.compute;
    tp += copies * other.tp;
    cp += copies * other.cp;
    ep += copies * other.ep;
    host += copies * other.host;
    tables += copies * other.tables;
  }
};

/// The passes through each segment. Backward work derives from the forward operators. Of the
/// pipeline, only whether it interleaves matters.
[[nodiscard]] std::vector<Passes> time_passes(const ResolvedTrainingJob& resolved,
                                              const Layers& layers, const TrainingLayout& layout,
                                              const TrainingDevice& training_device);

/// What shows of a transfer beside `work`: a share of it always, and all that outlasts the work.
[[nodiscard]] Time exposed(Time transfer, double share, Time work);

}  // namespace llmsim
