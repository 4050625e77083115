#include "search/prefill_pools.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <span>

namespace llmsim {
namespace {

void add_readers(std::vector<Reader>& readers, const Space& space, const Worker& worker,
                 const std::vector<int>& chunks, SegmentMemo& memo) {
  const Demand& demand = space.resolved->demand;
  const Device& device = space.prefill_platform->device;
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
}

/// Errs high, so that it rules out no pool that could meet the limit.
double most_requests_per_s(const Reader& reader, int workers, std::optional<Time> max_ttft) {
  const PrefillPath prefill_path{.rates = reader.rates,
                                 .workers = static_cast<double>(workers),
                                 .interval = reader.rates.interval / workers};
  return max_ttft ? most_intake(prefill_path, *max_ttft) : second / prefill_path.interval;
}

/// The pools of one size, the most capable first.
std::vector<PoolChoice> pools_of(int gpus, const std::vector<std::vector<const Reader*>>& by_width,
                                 const Search& search) {
  std::vector<PoolChoice> choices;
  for (int width = 1; width <= gpus; ++width) {
    const int count = gpus / width;
    if (gpus % width != 0 || search.prefill_layout.dp.value_or(count) != count) continue;
    for (const Reader* reader : by_width[static_cast<std::size_t>(width)])
      choices.push_back({reader, count, most_requests_per_s(*reader, count, search.ttft_limit())});
  }
  std::ranges::sort(choices, std::greater{}, &PoolChoice::most_requests_per_s);
  return choices;
}

}  // namespace

std::vector<std::vector<Reader>> readers_of(const Space& space, const std::vector<Worker>& workers,
                                            int gpus) {
  // Pipelines of the same layers are neighbours, and run the same batches.
  std::vector<std::span<const Worker>> families;
  for (auto first = workers.begin(); first != workers.end();) {
    const auto last = std::find_if(first, workers.end(), [&](const Worker& worker) {
      return worker.graph.layers != first->graph.layers;
    });
    families.emplace_back(first, last);
    first = last;
  }
  const std::vector<int> chunks = chunk_grid(*space.search, space.prefill_platform->device);
  std::vector<std::vector<Reader>> found(families.size());
  const auto time_family = [&](std::size_t i) {
    SegmentMemo memo;
    found[i].reserve(families[i].size() * chunks.size());
    for (const Worker& worker : families[i]) {
      if (worker.offered.has(Role::prefill) && worker.layout().worker_gpus() <= gpus)
        add_readers(found[i], space, worker, chunks, memo);
    }
  };
  space.crew->for_each(families.size(), time_family, space.stretch(0.2, 0.35));
  return found;
}

PrefillPools prefill_pools(const Space& space, const std::vector<Worker>& workers, int gpus) {
  const auto sizes = static_cast<std::size_t>(gpus) + 1;
  PrefillPools pools{.readers = readers_of(space, workers, gpus),
                     .by_gpus = std::vector<std::vector<PoolChoice>>(sizes),
                     .most_within = std::vector<double>(sizes)};
  std::vector<std::vector<const Reader*>> by_width(sizes);
  for (const Reader& reader : std::views::join(pools.readers))
    by_width[static_cast<std::size_t>(reader.worker->layout().worker_gpus())].push_back(&reader);
  // The largest sizes have the most pools, so they start first.
  const auto fill = [&](std::size_t i) {
    const std::size_t size = sizes - 1 - i;
    pools.by_gpus[size] = pools_of(static_cast<int>(size), by_width, *space.search);
  };
  space.crew->for_each(sizes, fill, space.stretch(0.35, 0.4));
  for (std::size_t size = 1; size < sizes; ++size) {
    pools.most_within[size] = pools.most_within[size - 1];
    if (pools.by_gpus[size].empty()) continue;
    pools.most_within[size] =
        std::max(pools.most_within[size], pools.by_gpus[size].front().most_requests_per_s);
    pools.best_rate_per_gpu =
        std::max(pools.best_rate_per_gpu,
                 pools.by_gpus[size].front().most_requests_per_s / static_cast<double>(size));
  }
  return pools;
}

}  // namespace llmsim
