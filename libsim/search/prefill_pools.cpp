#include "search/prefill_pools.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace llmsim {
namespace {

/// The requests a second that no chunk exceeds. Full steps of the largest are the most efficient,
/// to well within the margin. What conversations give depends on their caches.
double capacity_of(const Worker& worker, const Demand& demand, double largest_chunk,
                   const Device& device, SegmentMemo& memo) {
  constexpr double margin = 1.05;
  if (demand.remembered()) return std::numeric_limits<double>::infinity();
  const double piece = demand.prompt / std::ceil(demand.prompt / largest_chunk);
  const Batch batch =
      with_prompts({}, demand, piece, largest_chunk, largest_chunk * worker.layout().attention_dp);
  const Time pace = worker_step(worker, batch, demand, device, &memo).pace;
  return margin * batch.worker_tokens / demand.prompt / pace.in(second);
}

double most_requests_per_s(const Reader& reader, int workers, std::optional<Time> max_ttft) {
  const PrefillPath prefill_path{.rates = reader.rates,
                                 .workers = static_cast<double>(workers),
                                 .interval = reader.rates.interval / workers};
  return max_ttft ? most_intake(prefill_path, *max_ttft) : second / prefill_path.interval;
}

}  // namespace

PrefillPools::PrefillPools(const Space& space, std::span<const Worker> workers, int gpus)
    : space_(&space),
      workers_(workers),
      timed_(workers.size()),
      sizes_(static_cast<std::size_t>(gpus) + 1) {
  const Device& device = space.prefill_platform->device;
  const double chunk = chunk_grid(*space.search, device).back();
  const auto serves = [&](const Worker& worker) {
    return worker.offered.has(Role::prefill) && worker.layout().worker_gpus() <= gpus;
  };
  const std::vector<std::span<const Worker>> families = families_of(workers);
  families_ = std::vector<Family>(families.size());
  const auto bound = [&](std::size_t i) {
    SegmentMemo memo;
    for (const Worker& worker : families[i]) {
      Timed& timed = timed_[static_cast<std::size_t>(&worker - workers.data())];
      timed.family = &families_[i];
      if (serves(worker))
        timed.capacity = capacity_of(worker, space.resolved->demand, chunk, device, memo);
    }
  };
  space.crew->for_each(families.size(), bound, space.stretch(0.2, 0.3));

  std::vector<std::vector<std::size_t>> by_width(sizes_.size());
  for (std::size_t i = 0; i < workers.size(); ++i) {
    if (serves(workers[i]))
      by_width[static_cast<std::size_t>(workers[i].layout().worker_gpus())].push_back(i);
  }
  // The largest sizes have the most pools, so they start first.
  const auto fill = [&](std::size_t i) {
    const std::size_t size = sizes_.size() - 1 - i;
    sizes_[size] = size_from(static_cast<int>(size), by_width);
  };
  space.crew->for_each(sizes_.size(), fill, space.stretch(0.3, 0.4));
  for (std::size_t size = 1; size < sizes_.size(); ++size) {
    sizes_[size].most_within = std::max(sizes_[size - 1].most_within, sizes_[size].most);
    best_rate_per_gpu_ =
        std::max(best_rate_per_gpu_, sizes_[size].most / static_cast<double>(size));
  }
}

PrefillPools::Size PrefillPools::size_from(
    int gpus, const std::vector<std::vector<std::size_t>>& by_width) const {
  const Search& search = *space_->search;
  Size size;
  for (int width = 1; width <= gpus; ++width) {
    const int count = gpus / width;
    if (gpus % width != 0 || search.prefill_layout.dp.value_or(count) != count) continue;
    for (const std::size_t place : by_width[static_cast<std::size_t>(width)])
      size.choices.push_back({place, count, count * timed_[place].capacity});
  }
  std::ranges::sort(size.choices, std::greater{}, &Choice::capacity);
  for (const Choice& choice : size.choices) {
    if (choice.capacity <= size.most) break;
    for (const Reader& reader : readers(choice)) {
      if (choice.workers * second > size.most * reader.rates.interval)
        size.most =
            std::max(size.most, most_requests_per_s(reader, choice.workers, search.ttft_limit()));
    }
  }
  return size;
}

std::span<const Reader> PrefillPools::readers(const Choice& choice) const {
  Timed& timed = timed_[choice.place];
  if (timed.known) return timed.readers;
  const std::scoped_lock held(timed.family->lock);
  if (!timed.known) timed.readers = readers_of(*space_, worker(choice), timed.family->memo);
  timed.known = true;
  return timed.readers;
}

}  // namespace llmsim
