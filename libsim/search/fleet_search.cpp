#include "search/fleet_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "search/least_passing.hpp"
#include "search/packing.hpp"

namespace llmsim {
namespace {

int most_workers(const Layout& layout) { return most_pool_gpus / layout.worker_gpus(); }

int workers_for(double requests_per_s, const Capacity& capacity) {
  return static_cast<int>(std::clamp<double>(std::ceil(requests_per_s / capacity.requests_per_s), 1,
                                             most_pool_gpus + 1));
}

Layout copies_of(Layout layout, int workers) {
  layout.dp = workers;
  return layout;
}

/// The fewest workers that a pool could have.
struct PoolSize {
  std::size_t index = 0;
  int workers = 0;
  int gpus = 0;
};

/// A decode pool of one size.
struct Decoders {
  Worker worker;
  TransferEnd end;
  Time wait;  ///< For a seat, at least.
};

/// The search at one rate.
class Sizing {
 public:
  Sizing(const Space& space, double requests_per_s)
      : space_(&space),
        system_(&space.platform->system),
        rate_(requests_per_s),
        max_ttft_(
            space.search->ttft_limit().value_or(std::numeric_limits<double>::max() * second)) {}

  void try_aggregated(const std::vector<Capacity>& capacities) {
    for (const PoolSize& size : sizes_of(capacities)) {
      if (!could_improve(size.gpus)) break;
      space_->poll(0);
      const Capacity& capacity = capacities[size.index];
      Pools pools{.demand = space_->resolved->demand,
                  .worker = *capacity.worker,
                  .prefill_chunk = capacity.prefill_chunk};
      Layout& layout = pools.worker.graph.layout;
      const auto settles = [&](int workers) {
        layout.dp = workers;
        return !improves(layout, {}) || meeting(pools).has_value();
      };
      if (const auto workers = least_passing(size.workers, most_workers(layout), settles)) {
        layout.dp = *workers;
        if (improves(layout, {})) offer(pools);
      }
    }
  }

  void try_disaggregated(const std::vector<Capacity>& decoders,
                         const std::vector<Reader>& readers) {
    const std::vector<PoolSize> prefill_sizes = sizes_of(readers);
    if (prefill_sizes.empty()) return;
    for (const PoolSize& decode : sizes_of(decoders)) {
      if (!could_improve(decode.gpus + prefill_sizes.front().gpus)) break;
      space_->poll(0);
      try_decoder(decoders[decode.index], decode.workers, readers, prefill_sizes);
    }
  }

  /// Takes away every worker that the best fleet can spare.
  std::optional<SizedFleet> finish() {
    for (bool shrunk = best_.has_value(); shrunk;) {
      shrunk = false;
      for (const bool in_prefill : {false, true}) {
        if (!best_ || (in_prefill && !best_->pools.prefill)) continue;
        Pools pools = best_->pools;
        Worker& pool = in_prefill && pools.prefill ? *pools.prefill : pools.worker;
        shrunk |= --pool.graph.layout.dp > 0 && offer(pools);
      }
    }
    return std::move(best_);
  }

 private:
  using Size = std::pair<int, int>;  ///< Servers, then GPUs at work.

  [[nodiscard]] Size size_of(const Layout& decode, const std::optional<Layout>& prefill) const {
    return {servers_for(*system_, decode, prefill),
            decode.gpus() + (prefill ? prefill->gpus() : 0)};
  }
  [[nodiscard]] bool improves(const Layout& decode, const std::optional<Layout>& prefill) const {
    return size_of(decode, prefill) < least_;
  }
  [[nodiscard]] bool could_improve(int gpus) const {
    return Size{(gpus - 1) / system_->costs.server_gpus + 1, gpus} < least_;
  }

  [[nodiscard]] std::optional<Solution> meeting(const Pools& pools) const {
    const Solution solution = solve(pools, OpenLoop{rate_}, {&space_->platform->device});
    const bool met = solution.fits() && !solution.overloaded &&
                     space_->within_limits(landed({}, solution.steady, pools.demand.osl));
    return met ? std::optional(solution) : std::nullopt;
  }

  /// Keeps the pools if they meet the limits.
  bool offer(const Pools& pools) {
    const std::optional<Solution> solution = meeting(pools);
    if (!solution) return false;
    least_ = size_of(pools.worker.layout(),
                     pools.prefill ? std::optional(pools.prefill->layout()) : std::nullopt);
    best_ = {.pools = pools, .solution = *solution, .servers = least_.first};
    return true;
  }

  /// For each worker, the fewest that keep up.
  [[nodiscard]] std::vector<PoolSize> sizes_of(const std::vector<Capacity>& capacities) const {
    std::vector<PoolSize> sizes;
    for (std::size_t i = 0; i < capacities.size(); ++i) {
      const int workers = workers_for(rate_, capacities[i]);
      const Layout& layout = capacities[i].worker->layout();
      if (workers <= most_workers(layout))
        sizes.push_back({i, workers, workers * layout.worker_gpus()});
    }
    std::ranges::stable_sort(sizes, {}, &PoolSize::gpus);
    return sizes;
  }

  /// For each reader, the fewest that meet the limit if transfers were free.
  [[nodiscard]] std::vector<PoolSize> sizes_of(const std::vector<Reader>& readers) const {
    std::vector<PoolSize> sizes;
    for (std::size_t i = 0; i < readers.size(); ++i) {
      const Reader& reader = readers[i];
      const auto workers = least_passing(1, most_workers(reader.worker->layout()), [&](int count) {
        return in_time({.rates = reader.rates,
                        .workers = 1.0 * count,
                        .interval = reader.rates.interval / count},
                       {});
      });
      if (workers) sizes.push_back({i, *workers, *workers * reader.worker->layout().worker_gpus()});
    }
    std::ranges::stable_sort(sizes, {}, &PoolSize::gpus);
    return sizes;
  }

  [[nodiscard]] bool in_time(const PrefillPath& prefill_path, Time wait) const {
    return intake_time(prefill_path, rate_) + wait <= max_ttft_;
  }

  /// More decoders than keep up shorten the wait for a seat, and add links for the KV cache.
  void try_decoder(const Capacity& capacity, int fewest, const std::vector<Reader>& readers,
                   std::vector<PoolSize> prefill_sizes) {
    const Device& device = space_->platform->device;
    Decoders pool{.worker = *capacity.worker,
                  .end = transfer_end(*capacity.worker, space_->resolved->demand, device)};
    Layout& layout = pool.worker.graph.layout;
    // Neither a larger decode pool nor a larger prefill pool brings such a reader back.
    const auto hopeless = [&](const PoolSize& size) {
      const int gpus = layout.gpus() + size.gpus;
      const Reader& reader = readers[size.index];
      return !could_improve(gpus) || !space_->pairs(reader.worker->layout(), layout) ||
             !in_time(make_intake(reader.rates, most_pool_gpus, reader.transfer, most_pool_gpus,
                                  pool.end, share_a_domain(true, gpus, device)),
                      {});
    };
    for (layout.dp = fewest; layout.dp <= most_workers(layout);
         layout.dp += 1 + (layout.dp - fewest) / 32) {
      std::erase_if(prefill_sizes, hopeless);
      if (prefill_sizes.empty()) return;
      pool.wait = least_seat_wait(*space_, capacity, layout.dp, rate_);
      if (pool.wait >= max_ttft_) continue;
      for (const PoolSize& size : prefill_sizes) {
        if (!could_improve(layout.gpus() + size.gpus)) break;
        // Transfers slow down once the pools outgrow a domain, so each side is searched apart.
        const Reader& reader = readers[size.index];
        const int near =
            (device.scale_up.domain - layout.gpus()) / reader.worker->layout().worker_gpus();
        const int most = most_workers(reader.worker->layout());
        try_pair(pool, reader, size.workers, std::min(near, most));
        try_pair(pool, reader, std::max(size.workers, near + 1), most);
      }
    }
  }

  void try_pair(const Decoders& pool, const Reader& reader, int fewest, int most) {
    const Device& device = space_->platform->device;
    const Layout& decoding = pool.worker.layout();
    const auto smaller = [&](int count) {
      return improves(decoding, copies_of(reader.worker->layout(), count));
    };
    const auto intake_of = [&](int count) {
      const int gpus = decoding.gpus() + count * reader.worker->layout().worker_gpus();
      return make_intake(reader.rates, count, reader.transfer, decoding.dp, pool.end,
                         share_a_domain(true, gpus, device));
    };
    const std::optional<int> first = least_passing(fewest, most, [&](int count) {
      return !smaller(count) || in_time(intake_of(count), pool.wait);
    });
    if (!first || !smaller(*first)) return;
    Worker prefill = *reader.worker;
    prefill.role = Role::prefill;
    // Whole users serve a little more than the rate, which may take a few more workers.
    constexpr int most_extra = 4;
    for (int count = *first; count <= std::min(most, *first + most_extra) && smaller(count);
         ++count) {
      prefill.graph.layout.dp = count;
      offer({.demand = space_->resolved->demand,
             .worker = pool.worker,
             .prefill = prefill,
             .prefill_chunk = reader.prefill_chunk});
    }
  }

  const Space* space_;
  const System* system_;
  double rate_;
  Time max_ttft_;
  Size least_{std::numeric_limits<int>::max(), 0};
  std::optional<SizedFleet> best_;
};

}  // namespace

FleetSearch::FleetSearch(const Space& space) : space_(&space) {
  const Search& search = *space.search;
  const Demand& demand = space.resolved->demand;
  const Platform& platform = *space.platform;
  workers_ =
      fitting_workers(space, platform, space.decoders(), reserved_context(demand, platform.device));
  const std::vector<int> chunks = chunk_grid(search, platform.device);

  std::vector<std::vector<std::optional<Capacity>>> found(workers_.size());
  const auto measure = [&](std::size_t i) {
    const Worker& worker = workers_[i];
    if (worker.offered.has(Role::both)) {
      for (const int chunk : chunks) found[i].push_back(aggregated_capacity(space, worker, chunk));
    }
    if (worker.offered.has(Role::decode)) found[i].push_back(decode_capacity(space, worker));
  };
  space.crew->for_each(workers_.size(), measure, space.stretch(0, 0.6));
  for (const auto& capacities : found) {
    for (const std::optional<Capacity>& capacity : capacities) {
      if (capacity) (capacity->prefill_chunk > 0 ? aggregated_ : decoders_).push_back(*capacity);
    }
  }
  if (decoders_.empty()) return;
  prefill_workers_ = fitting_workers(space, platform, space.readers(), demand.isl);
  readers_ = readers_of(space, prefill_workers_);
}

std::optional<SizedFleet> FleetSearch::smallest(double requests_per_s) const {
  Sizing sizing(*space_, requests_per_s);
  sizing.try_aggregated(aggregated_);
  sizing.try_disaggregated(decoders_, readers_);
  return sizing.finish();
}

}  // namespace llmsim
