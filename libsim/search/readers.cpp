#include "search/readers.hpp"

#include <algorithm>
#include <iterator>

namespace llmsim {

std::vector<std::span<const Worker>> families_of(std::span<const Worker> workers) {
  std::vector<std::span<const Worker>> families;
  for (auto first = workers.begin(); first != workers.end();) {
    const auto last = std::find_if(first, workers.end(), [&](const Worker& worker) {
      return worker.graph.layers != first->graph.layers;
    });
    families.emplace_back(first, last);
    first = last;
  }
  return families;
}

std::vector<Reader> readers_of(const Space& space, const Worker& worker, SegmentMemo& memo) {
  const Demand& demand = space.resolved->demand;
  const Device& device = space.prefill_platform->device;
  const std::vector<int> chunks = chunk_grid(*space.search, device);
  std::vector<Reader> readers;
  readers.reserve(chunks.size());
  const TransferEnd transfer = transfer_end(worker, demand, device);
  // A cache with room to spare for full steps of the largest chunk limits no smaller one.
  MemoryAccount memory = memory_for(worker, Role::prefill, demand, chunks.back(), device);
  const Layout& layout = worker.layout();
  const bool ample = !demand.dialogue && memory.max_sequences * demand.prompt >=
                                             2.0 * chunks.back() * layout.attention_dp * layout.pp;
  for (const int chunk : chunks) {
    if (!ample) memory = memory_for(worker, Role::prefill, demand, chunk, device);
    if (memory.max_sequences == 0) continue;
    const auto cached = demand.remembered() ? std::make_shared<const CachedReader>(cached_reader(
                                                  worker, demand, chunk, memory, device, &memo))
                                            : nullptr;
    const PrefillRates rates =
        cached ? cached->found
               : prefill_rates(worker, demand, chunk, memory.max_sequences, device, &memo);
    if (rates.overhead + rates.alone <= space.search->max_ttft.value_or(usual_max_ttft)) {
      readers.push_back({.worker = &worker,
                         .prefill_chunk = chunk,
                         .rates = rates,
                         .transfer = transfer,
                         .cached = cached});
    }
  }
  return readers;
}

std::vector<Reader> readers_of(const Space& space, std::span<const Worker> workers) {
  const std::vector<std::span<const Worker>> families = families_of(workers);
  std::vector<std::vector<Reader>> found(families.size());
  const auto time_family = [&](std::size_t i) {
    SegmentMemo memo;
    for (const Worker& worker : families[i]) {
      if (worker.offered.has(Role::prefill))
        std::ranges::move(readers_of(space, worker, memo), std::back_inserter(found[i]));
    }
  };
  space.crew->for_each(families.size(), time_family, space.stretch(0.2, 0.35));
  std::vector<Reader> all;
  for (std::vector<Reader>& family : found) std::ranges::move(family, std::back_inserter(all));
  return all;
}

}  // namespace llmsim
