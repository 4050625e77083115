#pragma once

#include <optional>

#include "llmsim/serving.hpp"
#include "serving/worker.hpp"

namespace llmsim {

/// A deployment with its graphs built. It holds no constants, so one serves many devices.
struct Pools {
  Demand demand;
  Worker worker;  ///< The decode pool's, when there is a prefill pool.
  std::optional<Worker> prefill;
  bool one_system = true;            ///< Both pools are of the same system.
  std::optional<int> prefill_chunk;  ///< Empty takes the engine's.
};

/// Checks that the layouts divide the model. The pools share what they can with workers that are
/// `like` them, as in `make_worker`. Throws InputError.
[[nodiscard]] Pools make_pools(const ResolvedJob& resolved, const Deployment& deployment,
                               const Worker* like = nullptr, const Worker* prefill_like = nullptr);

/// Whether two pools can hand over the KV cache on the scale-up tier.
[[nodiscard]] inline bool share_a_domain(bool one_system, int gpus, const Device& device) {
  return one_system && gpus <= device.scale_up.domain;
}

}  // namespace llmsim
