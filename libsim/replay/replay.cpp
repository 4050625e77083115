#include "llmsim/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "replay/statistics.hpp"
#include "serving/explain.hpp"
#include "serving/pools.hpp"
#include "specs/checker.hpp"
#include "specs/trace.hpp"

namespace llmsim {
namespace {

std::vector<std::string> replay_assumptions(const Site& site, const Trace& trace,
                                            const Model& model) {
  std::vector<std::string> lines{
      fmt::format("A request goes to {}, and is served first come, first served.",
                  site.routing == RequestRouting::round_robin ? "the next worker in turn"
                                                              : "the worker with the fewest"),
      site.decode.device->serving.output_reserved >= 1
          ? "The engine reserves KV cache for a request's whole output, which it is taken to know."
          : "KV cache grows with the output; when it runs out, the newest request is pre-empted.",
      "Step times do not vary at random, so real tails are longer."};
  if (site.prefill && site.decode.device->serving.output_reserved < 1)
    lines.emplace_back("A request that a decode worker pre-empts gets its KV cache back for free.");
  if (names_prefixes(trace) || site.demand.remembered()) {
    const auto [host, ssd] = site.prefill.value_or(site.decode).tiers;
    lines.push_back(fmt::format(
        "Prefixes stay in the KV cache that running requests leave free, and in {:.0f} GB of host "
        "memory and {:.0f} GB of SSD for each GPU{}.",
        host.in(gigabyte), ssd.in(gigabyte),
        site.routing == RequestRouting::cache_aware ? "; they draw requests to their worker" : ""));
  }
  const auto too_long = std::ranges::count_if(trace.requests, [&](const Request& request) {
    return model.max_context && request.input_tokens + request.output_tokens > *model.max_context;
  });
  if (too_long > 0)
    lines.push_back(
        fmt::format("Requests longer than {} declares are served anyway; the trace has {}.",
                    model.name, too_long));
  return lines;
}

}  // namespace

Outcome<Replay> replay(const Job& job, const Deployment& deployment, const Trace& trace,
                       const RequestLimits& limits, std::optional<ClosedLoop> closed,
                       const Progress& progress, RequestRouting routing) {
  const Checker fields;
  if (closed) fields.within("concurrency", closed->users, {1, max_users});
  fields.within("max_ttft", limits.ttft, {1e-9, any_finite.high});
  fields.within("max_tpot", limits.tpot, {1e-9, any_finite.high});

  // The closed form, on a mean request, says whether the layout fits at all.
  Job typical = job;
  const Workload mean = summarize(trace).workload;
  typical.workload.isl = mean.isl;
  typical.workload.osl = std::max(2, mean.osl);
  if (names_prefixes(trace)) {
    typical.workload.turns = 1;
    typical.workload.think_time = {};
  }
  Deployment loop = deployment;
  loop.concurrency = closed ? closed->users : 1;
  loop.requests_per_s.reset();
  const Outcome<Estimate> expected = estimate(typical, loop);
  if (const auto* infeasible = std::get_if<Infeasible>(&expected)) return *infeasible;
  const Estimate& steady = std::get<Estimate>(expected);

  const ResolvedJob resolved = resolve(typical);
  const Platform platform = make_platform(deployment.system, resolved);
  const Platform reader =
      make_platform(deployment.prefill ? deployment.prefill->system.value_or(deployment.system)
                                       : deployment.system,
                    resolved);
  Pools pools = make_pools(resolved, loop);
  price_on(pools.worker, platform.device);
  if (pools.prefill) price_on(*pools.prefill, reader.device);
  Site site = site_of(pools, {&platform.device, &reader.device}, steady.point.prefill_chunk,
                      trace.block_tokens, resolved.workload.prefix_hit_rate);
  site.routing = routing;

  std::optional<Users> users;
  if (closed) users = {.count = closed->users};
  if (users && !resolved.demand.step_spread)
    users->ramp = users->count / steady.point.requests_per_s * second;
  EventLog journal = simulate(site, trace, users, progress);
  if (std::ranges::all_of(journal.lives,
                          [](const Life& life) { return life.output_tokens == 0; })) {
    return Infeasible{.system = deployment.system.name,
                      .limit = "memory",
                      .reason = "no request fits in a worker's KV cache",
                      .fix = "use more GPUs for a worker, or a narrower --kv-cache"};
  }
  Replay result = statistics_of(std::move(journal), steady.point.gpus, limits,
                                closed ? std::optional(closed->users) : std::nullopt,
                                resolved.demand.dialogue.has_value());
  result.assumptions = steady.assumptions;
  merge(result.assumptions, replay_assumptions(site, trace, job.model));
  return result;
}

}  // namespace llmsim
