#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "llmsim/training.hpp"
#include "specs/engine.hpp"
#include "training/course.hpp"
#include "training/trainer.hpp"

namespace llmsim {

inline constexpr const char* default_framework = "megatron";

/// A course on a system, under a framework.
struct Campaign {
  Course course;
  System system;
  Engine framework;
  std::optional<Month> asked;  ///< The month that the user gave.
  Trainer trainer;
};

/// Throws InputError.
[[nodiscard]] Campaign make_campaign(const TrainingJob& job, const System& system);

/// The label under which errors and intervals are kept: `dense training` or `MoE training`.
[[nodiscard]] std::string mode_of(const Course& course);

/// What a run exercises that a calibration may or may not have seen, a phrase each.
[[nodiscard]] std::set<std::string> features_of(const Course& course, const TrainingLayout& layout,
                                                const System& system, const std::string& framework);

/// Completes points that have their layout, parts and memory, and explains the first.
[[nodiscard]] Training account_for(const Campaign& campaign, std::vector<TrainingPoint> points);

}  // namespace llmsim
