#include "search/fleet_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "search/parallel.hpp"
#include "serving/aggregated.hpp"
#include "serving/open_loop.hpp"

namespace llmsim {
namespace {

using Capacity = FleetSearch::Capacity;

constexpr int most_fleet_gpus = 1 << 20;

/// The least count from `from` to `most` that passes a test which all larger ones pass too.
std::optional<int> least_passing(int from, int most, const auto& passes) {
  if (from > most) return std::nullopt;
  int low = from;
  int high = from;
  for (int step = 1; !passes(high); step *= 2) {
    if (high == most) return std::nullopt;
    low = high + 1;
    high = std::min(most, high + step);
  }
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (passes(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

int most_workers(const Layout& layout) { return most_fleet_gpus / 2 / layout.worker_gpus(); }

int workers_for(double requests_per_s, const Capacity& capacity) {
  return static_cast<int>(
      std::clamp<double>(std::ceil(requests_per_s / capacity.requests_per_s), 1, most_fleet_gpus));
}

Layout copies_of(Layout layout, int workers) {
  layout.dp = workers;
  return layout;
}

/// Errs high by one user, since a fleet may share its users out in fractions.
std::optional<Capacity> aggregated_capacity(const Space& space, const Worker& worker, int chunk) {
  const Demand& demand = space.service->demand;
  const Device& device = space.platform->device;
  const int seats =
      memory_account(worker, reserved_context(demand, device), chunk, device).max_sequences;
  const auto loop_at = [&](int users) {
    return aggregated_loop(worker, 1, demand, {1.0 * users, 1.0 * seats, 1.0 * chunk}, device);
  };
  const auto too_slow = [&](int users) {
    return !space.within_limits(landed({}, loop_at(users), demand.osl));
  };
  if (seats == 0 || too_slow(1)) return std::nullopt;
  const Loop fullest = loop_at(least_passing(1, seats, too_slow).value_or(seats));
  return Capacity{.worker = &worker,
                  .prefill_chunk = chunk,
                  .seats = seats,
                  .requests_per_s = fullest.requests_per_s};
}

std::optional<Capacity> decode_capacity(const Space& space, const Worker& worker) {
  const Demand& demand = space.service->demand;
  const Device& device = space.platform->device;
  const int seats =
      memory_account(worker, reserved_context(demand, device), 0, device).max_sequences;
  const auto too_slow = [&](int batch) {
    return (demand.osl - 1) / decode_time(worker, demand, batch, device).in(second) <
           space.search->min_tok_s_per_user.value_or(0);
  };
  const int batch = least_passing(1, seats, too_slow).value_or(seats + 1) - 1;
  if (batch == 0) return std::nullopt;
  const Time holding = decode_time(worker, demand, batch, device);
  return Capacity{.worker = &worker,
                  .seats = seats,
                  .requests_per_s = batch / holding.in(second),
                  .holding = holding};
}

/// A pool's size, before it is checked.
struct PoolSize {
  std::size_t index = 0;
  int workers = 0;
  int gpus = 0;
  Time wait;  ///< For a seat.
};

/// The search at one rate.
class Sizing {
 public:
  Sizing(const Space& space, double requests_per_s)
      : space_(&space),
        system_(&space.platform->system),
        rate_(requests_per_s),
        max_ttft_(space.search->max_ttft.value_or(std::numeric_limits<double>::max() * second)) {}

  void try_aggregated(const std::vector<Capacity>& capacities) {
    std::vector<PoolSize> sizes;
    for (std::size_t i = 0; i < capacities.size(); ++i) {
      const int workers = workers_for(rate_, capacities[i]);
      const Layout& layout = capacities[i].worker->layout();
      if (workers <= most_workers(layout))
        sizes.push_back({i, workers, workers * layout.worker_gpus()});
    }
    std::ranges::stable_sort(sizes, {}, &PoolSize::gpus);
    for (const PoolSize& size : sizes) {
      if (!could_improve(size.gpus)) break;
      space_->poll(0);
      const Capacity& capacity = capacities[size.index];
      Cluster cluster{.demand = space_->service->demand, .worker = *capacity.worker};
      Layout& layout = cluster.worker.graph.layout;
      const auto settles = [&](int workers) {
        layout.dp = workers;
        return !improves(layout, {}) || meeting(cluster, capacity.prefill_chunk).has_value();
      };
      if (const auto workers = least_passing(size.workers, most_workers(layout), settles)) {
        layout.dp = *workers;
        if (improves(layout, {})) offer(cluster, capacity.prefill_chunk);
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
      const Worker& decoder = *decoders[decode.index].worker;
      const TransferEnd to =
          transfer_end(decoder, space_->service->demand, space_->platform->device);
      for (const PoolSize& prefill : prefill_sizes) {
        if (!could_improve(decode.gpus + prefill.gpus)) break;
        try_pair(decoder, to, decode, readers[prefill.index], prefill.workers);
      }
    }
  }

  /// Takes away every worker that the best fleet can spare.
  std::optional<SizedFleet> finish() {
    for (bool shrunk = best_.has_value(); shrunk;) {
      shrunk = false;
      for (const bool in_prefill : {false, true}) {
        if (!best_ || (in_prefill && !best_->cluster.prefill)) continue;
        Cluster cluster = best_->cluster;
        Worker& pool = in_prefill && cluster.prefill ? *cluster.prefill : cluster.worker;
        shrunk |= --pool.graph.layout.dp > 0 && offer(cluster, best_->solution.prefill_chunk);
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

  [[nodiscard]] std::optional<Solution> meeting(const Cluster& cluster, int chunk) const {
    const Device& device = space_->platform->device;
    std::optional<Solution> solution = solve_open(cluster, chunk, rate_, device, device);
    if (solution && !space_->within_limits(landed({}, solution->loop, cluster.demand.osl)))
      solution.reset();
    return solution;
  }

  /// Keeps a cluster if it meets the limits.
  bool offer(const Cluster& cluster, int chunk) {
    const std::optional<Solution> solution = meeting(cluster, chunk);
    if (!solution) return false;
    least_ = size_of(cluster.worker.layout(),
                     cluster.prefill ? std::optional(cluster.prefill->layout()) : std::nullopt);
    best_ = {.cluster = cluster, .solution = *solution, .servers = least_.first};
    return true;
  }

  /// For each decoder, the fewest that keep up, and more while the wait for a seat still matters.
  [[nodiscard]] std::vector<PoolSize> sizes_of(const std::vector<Capacity>& decoders) const {
    constexpr double negligible = 0.01;
    std::vector<PoolSize> sizes;
    for (std::size_t i = 0; i < decoders.size(); ++i) {
      const Capacity& decoder = decoders[i];
      const Layout& layout = decoder.worker->layout();
      int waitless = 0;
      for (int workers = workers_for(rate_, decoder);
           workers <= most_workers(layout) && waitless < 2; workers += 1 + workers / 256) {
        const Time wait = seat_wait(rate_, decoder.holding, 1.0 * workers * decoder.seats);
        if (wait < max_ttft_) sizes.push_back({i, workers, workers * layout.worker_gpus(), wait});
        if (wait < negligible * max_ttft_) ++waitless;
      }
    }
    std::ranges::stable_sort(sizes, {}, &PoolSize::gpus);
    return sizes;
  }

  /// For each reader, the fewest that meet the limit if transfers were free.
  [[nodiscard]] std::vector<PoolSize> sizes_of(const std::vector<Reader>& readers) const {
    std::vector<PoolSize> sizes;
    for (std::size_t i = 0; i < readers.size(); ++i) {
      const Reader& reader = readers[i];
      const auto workers = least_passing(1, most_workers(reader.layout), [&](int count) {
        return in_time({.rates = reader.rates,
                        .workers = 1.0 * count,
                        .interval = reader.rates.interval / count},
                       {});
      });
      if (workers) sizes.push_back({i, *workers, *workers * reader.layout.worker_gpus()});
    }
    std::ranges::stable_sort(sizes, {}, &PoolSize::gpus);
    return sizes;
  }

  [[nodiscard]] bool in_time(const Intake& intake, Time wait) const {
    return intake_time(intake, rate_) + wait <= max_ttft_;
  }

  void try_pair(const Worker& decoder, const TransferEnd& to, const PoolSize& decode,
                const Reader& reader, int fewest) {
    const Layout decoding = copies_of(decoder.layout(), decode.workers);
    const auto settles = [&](int count) {
      const Layout reading = copies_of(reader.layout, count);
      const bool nearby =
          share_a_domain(true, decode.gpus + reading.gpus(), space_->platform->device);
      return !improves(decoding, reading) ||
             in_time(make_intake(reader.rates, count, reader.transfer, decode.workers, to, nearby),
                     decode.wait);
    };
    const std::optional<int> workers = least_passing(fewest, most_workers(reader.layout), settles);
    if (!workers) return;
    // Whole users serve a little more than the rate, which may take one more worker.
    for (const int count : {*workers, *workers + 1}) {
      const Layout reading = copies_of(reader.layout, count);
      if (!improves(decoding, reading)) return;
      Cluster cluster{.demand = space_->service->demand,
                      .worker = decoder,
                      .prefill = make_worker(*space_->service, reading, system_->scale_up.domain)};
      cluster.worker.graph.layout = decoding;
      if (offer(cluster, reader.prefill_chunk)) return;
    }
  }

  const Space* space_;
  const System* system_;
  double rate_;
  Time max_ttft_;
  Size least_{std::numeric_limits<int>::max(), 0};
  std::optional<SizedFleet> best_;
};

/// Scale-up domains, each with the same number of GPUs still free.
struct Vacancy {
  int domains = 0;
  int free = 0;
};

/// Puts workers in new domains. Returns those that are as full as they get, and the last one.
std::pair<Vacancy, Vacancy> fill_domains(const Layout& layout, int workers, int domain) {
  if (workers <= 0) return {};
  const int width = layout.worker_gpus();
  if (width <= domain) {
    const int each = domain / width;
    const int full = (workers - 1) / each;
    return {{full, domain - each * width}, {1, domain - (workers - full * each) * width}};
  }
  // A larger worker starts in a domain of its own, and its stages are packed whole.
  const int stage = width / layout.pp;
  const int span = stage <= domain ? (layout.pp - 1) / (domain / stage) + 1
                                   : layout.pp * ((stage - 1) / domain + 1);
  return {{workers * span, 0}, {}};
}

}  // namespace

int servers_for(const System& system, const Layout& decode, const std::optional<Layout>& prefill) {
  const int domain = system.scale_up.domain;
  auto [full, last] = fill_domains(decode, decode.dp, domain);
  int domains = full.domains + last.domains;
  if (prefill) {
    const int width = prefill->worker_gpus();
    const int left = std::max(0, prefill->dp - full.domains * (full.free / width));
    const int beside = std::min(left, last.free / width);
    last.free -= beside * width;
    if (left > beside) {
      std::tie(full, last) = fill_domains(*prefill, left - beside, domain);
      domains += full.domains + last.domains;
    }
  }
  // Where a domain has many servers, those that the last one leaves empty are not bought.
  return static_cast<int>(
      std::ceil((1.0 * domains * domain - last.free) / system.costs.server_gpus));
}

FleetSearch::FleetSearch(const Space& space) : space_(&space) {
  const Search& search = *space.search;
  const Demand& demand = space.service->demand;
  const Platform& platform = *space.platform;
  const bool two_pools = search.mode != Mode::aggregated && demand.osl > 1;
  workers_ =
      fitting_workers(space, platform, search.layout, reserved_context(demand, platform.device));
  const std::vector<int> chunks =
      search.mode == Mode::disaggregated ? std::vector<int>{} : chunk_grid(search, platform.device);

  std::vector<std::vector<std::optional<Capacity>>> found(workers_.size());
  const auto measure = [&](std::size_t i) {
    for (const int chunk : chunks)
      found[i].push_back(aggregated_capacity(space, workers_[i], chunk));
    if (two_pools) found[i].push_back(decode_capacity(space, workers_[i]));
  };
  parallel_for(workers_.size(), space.threads, measure, space.stretch(0, 0.6));
  for (const auto& capacities : found) {
    for (const std::optional<Capacity>& capacity : capacities) {
      if (capacity) (capacity->prefill_chunk > 0 ? aggregated_ : decoders_).push_back(*capacity);
    }
  }
  if (!decoders_.empty())
    readers_ =
        prefill_pools(space, fitting_workers(space, platform, search.prefill_layout, demand.isl))
            .readers;
}

std::optional<SizedFleet> FleetSearch::smallest(double requests_per_s) const {
  Sizing sizing(*space_, requests_per_s);
  sizing.try_aggregated(aggregated_);
  sizing.try_disaggregated(decoders_, readers_);
  return sizing.finish();
}

}  // namespace llmsim
