#include "search/prefill_pools.hpp"

#include <algorithm>
#include <functional>

#include "search/parallel.hpp"

namespace llmsim {
namespace {

std::vector<Reader> readers_of(const Space& space, const Worker& worker) {
  const Demand& demand = space.service->demand;
  const Device& device = space.prefill_platform->device;
  const TransferEnd transfer = transfer_end(worker, demand, device);
  std::vector<Reader> readers;
  for (const int chunk : chunk_grid(*space.search, device)) {
    const int seats = memory_account(worker, demand.isl, chunk, device).max_sequences;
    if (seats == 0) continue;
    const PrefillRates rates = prefill_rates(worker, demand, chunk, seats, device);
    if (!space.search->max_ttft || rates.overhead + rates.alone <= *space.search->max_ttft) {
      readers.push_back({.layout = worker.layout(),
                         .prefill_chunk = chunk,
                         .rates = rates,
                         .transfer = transfer});
    }
  }
  return readers;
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

}  // namespace

PrefillPools prefill_pools(const Space& space, const std::vector<Worker>& workers) {
  std::vector<std::vector<Reader>> families(workers.size());
  parallel_for(
      workers.size(), space.threads,
      [&](std::size_t i) { families[i] = readers_of(space, workers[i]); },
      space.stretch(0.2, 0.4));

  const Search& search = *space.search;
  PrefillPools pools;
  pools.by_gpus.resize(static_cast<std::size_t>(search.gpus));
  for (const std::vector<Reader>& family : families)
    pools.readers.insert(pools.readers.end(), family.begin(), family.end());
  for (std::size_t i = 0; i < pools.readers.size(); ++i) {
    const Reader& reader = pools.readers[i];
    const int width = reader.layout.worker_gpus();
    const int most =
        std::min(search.prefill_layout.dp.value_or(search.gpus), (search.gpus - 1) / width);
    for (int count = search.prefill_layout.dp.value_or(1); count <= most; ++count) {
      const int gpus = count * width;
      const double rate = most_requests_per_s(reader, count, search.max_ttft);
      pools.by_gpus[static_cast<std::size_t>(gpus)].push_back(
          {.reader = i, .workers = count, .most_requests_per_s = rate});
      pools.best_rate_per_gpu = std::max(pools.best_rate_per_gpu, rate / gpus);
    }
  }
  for (std::vector<PoolChoice>& choices : pools.by_gpus) {
    std::ranges::stable_sort(choices, std::greater{}, &PoolChoice::most_requests_per_s);
  }
  return pools;
}

}  // namespace llmsim
