#pragma once

#include <string>
#include <variant>

#include "catch.hpp"
#include "llmsim/llmsim.hpp"

namespace llmsim::test {

inline TrainingJob training_job(const std::string& model, int seq_len, int global_batch,
                                const Settings& settings = {}) {
  return {.model = load_model(model, settings),
          .seq_len = seq_len,
          .global_batch = global_batch,
          .framework = {.settings = settings}};
}

/// H100s on which every layout fits.
inline System roomy_h100() {
  System system = load_system("h100-sxm");
  system.gpu.hbm_capacity = 100 * terabyte;
  return system;
}

inline TrainingSearch pinned_to(const TrainingLayout& layout, const System& system) {
  return {.system = system,
          .gpus = layout.gpus(),
          .tp = layout.tp,
          .cp = layout.cp,
          .pp = layout.pp,
          .dp = layout.dp,
          .ep = layout.ep,
          .virtual_stages = layout.virtual_stages,
          .micro_batch = layout.micro_batch,
          .sharding = layout.sharding,
          .recompute = layout.recompute,
          .threads = 1};
}

inline Training trained(const TrainingJob& job, const TrainingSearch& search) {
  const Outcome<Training> outcome = train(job, search);
  if (const auto* why = std::get_if<Infeasible>(&outcome)) FAIL(why->reason);
  return std::get<Training>(outcome);
}

inline TrainingPoint point_at(const TrainingJob& job, const TrainingLayout& layout,
                              const System& system = roomy_h100()) {
  return trained(job, pinned_to(layout, system)).points.front();
}

}  // namespace llmsim::test
