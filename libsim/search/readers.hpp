#pragma once

#include <memory>
#include <span>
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

/// The runs of workers that are pipelines of the same layers, and so can share a memo.
[[nodiscard]] std::vector<std::span<const Worker>> families_of(std::span<const Worker> workers);

/// A worker at each chunk that fits, and that reads a lone prompt within the limit on TTFT.
[[nodiscard]] std::vector<Reader> readers_of(const Space& space, const Worker& worker,
                                             SegmentMemo& memo);

/// The same for all that are offered for prefill.
[[nodiscard]] std::vector<Reader> readers_of(const Space& space, std::span<const Worker> workers);

}  // namespace llmsim
