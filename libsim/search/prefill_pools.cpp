#include "search/prefill_pools.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "search/parallel.hpp"

namespace llmsim {
namespace {

void add_readers(std::vector<Reader>& readers, const Space& space, const Worker& worker,
                 const std::vector<int>& chunks, SegmentMemo& memo) {
  const Demand& demand = space.service->demand;
  const Device& device = space.prefill_platform->device;
  const TransferEnd transfer = transfer_end(worker, demand, device);
  for (const int chunk : chunks) {
    const int seats = memory_account(worker, demand.isl, chunk, device).max_sequences;
    if (seats == 0) continue;
    const PrefillRates rates = prefill_rates(worker, demand, chunk, seats, device, &memo);
    if (!space.search->max_ttft || rates.overhead + rates.alone <= *space.search->max_ttft) {
      readers.push_back({.layout = worker.layout(),
                         .prefill_chunk = chunk,
                         .rates = rates,
                         .transfer = transfer});
    }
  }
}

/// Errs high, so that it rules out no pool that could meet the limit.
double most_requests_per_s(const Reader& reader, int workers, std::optional<Time> max_ttft) {
  const Intake intake{.rates = reader.rates,
                      .workers = static_cast<double>(workers),
                      .interval = reader.rates.interval / workers};
  double high = second / intake.interval;
  if (!max_ttft) return high;
  double low = 0;
  constexpr int halvings = 8;
  for (int i = 0; i < halvings; ++i) {
    const double rate = (low + high) / 2;
    (intake_time(intake, rate) <= *max_ttft ? low : high) = rate;
  }
  return high;
}

/// The pools of one size, the most capable first.
std::vector<PoolChoice> pools_of(int gpus, const std::vector<Reader>& readers,
                                 const std::vector<std::vector<std::size_t>>& by_width,
                                 const Search& search) {
  std::vector<PoolChoice> choices;
  for (int width = 1; width <= gpus; ++width) {
    const int count = gpus / width;
    if (gpus % width != 0 || search.prefill_layout.dp.value_or(count) != count) continue;
    for (const std::size_t i : by_width[static_cast<std::size_t>(width)])
      choices.push_back(
          {.reader = i,
           .workers = count,
           .most_requests_per_s = most_requests_per_s(readers[i], count, search.max_ttft)});
  }
  std::ranges::sort(choices, {}, [](const PoolChoice& choice) {
    return std::pair(-choice.most_requests_per_s, choice.reader);
  });
  return choices;
}

}  // namespace

std::vector<Reader> readers_of(const Space& space, const std::vector<Worker>& workers) {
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
    for (const Worker& worker : families[i]) add_readers(found[i], space, worker, chunks, memo);
  };
  parallel_for(families.size(), space.threads, time_family, space.stretch(0.2, 0.35));
  std::vector<Reader> readers;
  readers.reserve(workers.size() * chunks.size());
  for (const std::vector<Reader>& family : found)
    readers.insert(readers.end(), family.begin(), family.end());
  return readers;
}

PrefillPools prefill_pools(const Space& space, const std::vector<Worker>& workers) {
  const auto gpus = static_cast<std::size_t>(space.search->gpus);
  PrefillPools pools{.readers = readers_of(space, workers),
                     .by_gpus = std::vector<std::vector<PoolChoice>>(gpus)};
  std::vector<std::vector<std::size_t>> by_width(gpus + 1);
  for (std::size_t i = 0; i < pools.readers.size(); ++i)
    by_width[static_cast<std::size_t>(pools.readers[i].layout.worker_gpus())].push_back(i);
  const auto fill = [&](std::size_t size) {
    pools.by_gpus[size] = pools_of(static_cast<int>(size), pools.readers, by_width, *space.search);
  };
  parallel_for(gpus, space.threads, fill, space.stretch(0.35, 0.4));
  for (std::size_t size = 1; size < gpus; ++size) {
    if (pools.by_gpus[size].empty()) continue;
    pools.best_rate_per_gpu =
        std::max(pools.best_rate_per_gpu,
                 pools.by_gpus[size].front().most_requests_per_s / static_cast<double>(size));
  }
  return pools;
}

}  // namespace llmsim
