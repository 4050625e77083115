#pragma once

#include <optional>

#include "llmsim/serving.hpp"
#include "serving/steady_state.hpp"
#include "serving/worker.hpp"

namespace llmsim {

/// A deployment with its graphs built. It holds no constants, so one serves many devices.
struct Pools {
  Demand demand;
  Worker worker;  ///< The decode pool's, when there is a prefill pool.
  std::optional<Worker> prefill;
  bool one_system = true;  ///< Both pools are of the same system.
};

/// Checks that the layouts divide the model. Throws InputError.
[[nodiscard]] Pools make_pools(const ResolvedJob& resolved, const Deployment& deployment);

/// How a cluster is driven.
struct Drive {
  int users = 1;
  std::optional<int> prefill_chunk;  ///< Empty takes the engine's.
};

struct Solution {
  int users = 0;
  SteadyState steady;  ///< Of the whole deployment. Empty unless it fits.
  int prefill_chunk = 0;
  MemoryAccount memory;
  std::optional<MemoryAccount> prefill_memory;
  std::optional<Time> kv_transfer;

  [[nodiscard]] bool fits() const {
    return memory.max_sequences > 0 && (!prefill_memory || prefill_memory->max_sequences > 0);
  }
};

/// `prefill_device` is that of the GPUs that read prompts. Allocates nothing.
[[nodiscard]] Solution solve(const Pools& pools, const Drive& drive, const Device& device,
                             const Device& prefill_device);

/// The mean time to the first token in the first wave, when all users start at once.
[[nodiscard]] Time burst_ttft(const Pools& pools, const Solution& solution,
                              const Device& prefill_device);

/// Whether two pools can hand over the KV cache on the scale-up tier.
[[nodiscard]] inline bool share_a_domain(bool one_system, int gpus, const Device& device) {
  return one_system && gpus <= device.scale_up.domain;
}

/// The public figures of a solution that fits. `prefill` is the platform that reads prompts.
[[nodiscard]] Point make_point(const ResolvedJob& resolved, const Pools& pools,
                               const Solution& solution, const Platform& platform,
                               const Platform& prefill);

}  // namespace llmsim
