#include "planning/tail_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <vector>

#include "base/parallel.hpp"
#include "specs/trace.hpp"

namespace llmsim {
namespace {

// Margins run from 1 to about 4.
constexpr double margin_step = 1.15;
constexpr int margin_steps = 10;

/// Limits on the means, as shares of those on the tails. Long prompts put TTFT's tail far out.
struct MeanShares {
  double ttft;
  double tpot;
};
constexpr auto mean_shares = std::to_array<MeanShares>(
    {{1, 1}, {0.7, 0.7}, {0.45, 0.45}, {0.25, 0.7}, {0.12, 0.7}, {0.06, 0.7}, {0.12, 0.25}});

Trace traffic_at(const Job& job, const Need& need, double requests_per_s, int in_flight) {
  // Enough for a 99th percentile, and for each seat to be taken many times over.
  const int requests = static_cast<int>(std::clamp(20.0 * in_flight, 1e4, 2e6));
  if (!need.trace) return sped_up(make_trace(job.workload, {.requests = requests}), requests_per_s);
  const std::optional<double> own_rate = summarize(*need.trace).requests_per_s;
  if (!own_rate)
    throw InputError("--trace: all its requests arrive at once, so it has no rate to scale");
  return sped_up(repeated(*need.trace, static_cast<std::size_t>(requests)),
                 requests_per_s / *own_rate);
}

Deployment deployment_for(const SizedFleet& sized, const System& system) {
  Deployment deployment{.system = system,
                        .layout = sized.pools.worker.layout(),
                        .prefill_chunk = sized.solution.prefill_chunk};
  if (sized.pools.prefill) deployment.prefill = {.layout = sized.pools.prefill->layout()};
  return deployment;
}

/// The worse of the two tails, as a share of its limit.
double tail_excess(const Replay& replayed, const RequestLimits& p99) {
  return std::max(p99.ttft ? replayed.ttft.p99 / *p99.ttft : 0,
                  p99.tpot && replayed.tpot ? replayed.tpot->p99 / *p99.tpot : 0);
}

/// The search with its means held to a share of the limits on the tails.
Search tightened(Search search, const RequestLimits& p99, const MeanShares& share) {
  if (p99.ttft)
    search.max_ttft = std::min(share.ttft * *p99.ttft, search.max_ttft.value_or(*p99.ttft));
  if (p99.tpot)
    search.min_tok_s_per_user =
        std::max(second / (share.tpot * *p99.tpot), search.min_tok_s_per_user.value_or(0));
  return search;
}

Infeasible missed_tails(const System& system, const std::optional<Replay>& nearest) {
  Infeasible missed{
      .system = system.name,
      .limit = "p99",
      .reason = "no fleet serves every request and meets these limits even on average",
      .fix = "raise --p99-ttft or --p99-tpot, or allow a worker more --gpus"};
  if (nearest) {
    missed.reason = fmt::format(
        "with up to four times the capacity, the nearest replay has a p99 TTFT of {:.0f} ms{}",
        nearest->ttft.p99.in(millisecond),
        nearest->tpot ? fmt::format(" and TPOT of {:.1f} ms", nearest->tpot->p99.in(millisecond))
                      : "");
  }
  return missed;
}

}  // namespace

Outcome<ConfirmedFleet> confirm_tails(const Job& job, const Space& space, const Need& need,
                                      double requests_per_s) {
  const System& system = space.platform->system;
  std::optional<ConfirmedFleet> best;
  std::optional<Replay> nearest;
  std::vector<std::tuple<Layout, Layout, std::optional<int>>> tried;
  for (const MeanShares& share : mean_shares) {
    const Search search = tightened(*space.search, need.p99, share);
    Space stricter = space;
    stricter.search = &search;
    const FleetSearch fleets(stricter);
    for (int step = 0; step <= margin_steps; ++step) {
      const double margin = std::pow(margin_step, step);
      std::optional<SizedFleet> sized = fleets.smallest(margin * requests_per_s);
      if (!sized || (best && sized->servers >= best->fleet.servers)) break;
      // Workers are whole, so many margins give the same fleet.
      const Deployment deployment = deployment_for(*sized, system);
      const std::tuple shape{deployment.layout,
                             deployment.prefill ? deployment.prefill->layout : Layout{.dp = 0},
                             deployment.prefill_chunk};
      if (std::ranges::count(tried, shape) > 0) continue;
      tried.push_back(shape);
      const Outcome<Replay> outcome =
          replay(job, deployment, traffic_at(job, need, requests_per_s, sized->solution.users),
                 need.p99, {}, stretch_of(space.poll, 0, 0));
      const auto* replayed = std::get_if<Replay>(&outcome);
      if (replayed == nullptr || replayed->overloaded || replayed->rejected > 0) continue;
      const double excess = tail_excess(*replayed, need.p99);
      if (!nearest || excess < tail_excess(*nearest, need.p99)) nearest = *replayed;
      if (excess <= 1) best = {.fleet = *std::move(sized), .replayed = *replayed, .margin = margin};
    }
  }
  if (!best) return missed_tails(system, nearest);
  return *std::move(best);
}

}  // namespace llmsim
