#pragma once

#include <memory>
#include <vector>

#include "search/space.hpp"
#include "serving/conversations.hpp"

namespace llmsim {

/// A prefill worker at one chunk.
struct Reader {
  const Worker* worker = nullptr;
  int prefill_chunk = 0;
  PrefillRates rates;  ///< At its best.
  TransferEnd transfer;
  std::shared_ptr<const CachedReader> cached;  ///< Null unless it keeps conversations.
};

/// Some copies of a reader.
struct PoolChoice {
  const Reader* reader = nullptr;
  int workers = 1;
  double most_requests_per_s = 0;  ///< Within the limit on TTFT, if transfers were free.
};

/// Every prefill pool that can meet the limit on TTFT.
struct PrefillPools {
  std::vector<std::vector<Reader>> readers;      ///< The choices point into these.
  std::vector<std::vector<PoolChoice>> by_gpus;  ///< Indexed by GPU count; the most capable first.
  std::vector<double> most_within;  ///< The most requests a second, on up to each count of GPUs.
  double best_rate_per_gpu = 0;
};

/// Each worker of up to `gpus` at each chunk that fits, and that reads a lone prompt within the
/// limit on TTFT, grouped by their layers.
[[nodiscard]] std::vector<std::vector<Reader>> readers_of(const Space& space,
                                                          const std::vector<Worker>& workers,
                                                          int gpus);

/// The pools of up to `gpus`.
[[nodiscard]] PrefillPools prefill_pools(const Space& space, const std::vector<Worker>& workers,
                                         int gpus);

}  // namespace llmsim
