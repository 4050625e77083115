#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "llmsim/training.hpp"
#include "training/device.hpp"
#include "training/resolved_job.hpp"

namespace llmsim {

inline constexpr const char* default_framework = "megatron";

/// A course on a system, under a framework.
struct TrainingSetup {
  ResolvedTrainingJob resolved;
  System system;
  Engine framework;
  std::optional<Month> asked;  ///< The month that the user gave.
  TrainingDevice training_device;
};

/// Throws InputError.
[[nodiscard]] TrainingSetup make_training_setup(const TrainingJob& job, const System& system);

/// The label under which errors and intervals are kept: `dense training` or `MoE training`.
[[nodiscard]] std::string mode_of(const ResolvedTrainingJob& resolved);

/// What a run exercises that a calibration may or may not have seen, a phrase each.
[[nodiscard]] std::set<std::string> features_of(const ResolvedTrainingJob& resolved,
                                                const TrainingLayout& layout, const System& system,
                                                const std::string& framework);

/// Completes points that have their layout, parts and memory, and explains the first.
[[nodiscard]] Training account_for(const TrainingSetup& setup, std::vector<TrainingPoint> points);

}  // namespace llmsim
