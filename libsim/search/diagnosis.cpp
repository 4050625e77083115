#include "search/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "serving/layouts.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

std::vector<Candidate> front_of(Space space, const Search& search) {
  space.search = &search;
  space.poll = [poll = space.poll](double) { poll(1); };
  return search_system(space).front;
}

/// Rounds to three digits on the side that keeps the suggested limit within reach.
double three_digits(double value, bool up) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 2);
  return (up ? std::ceil(value / unit) : std::floor(value / unit)) * unit;
}

Infeasible too_small(const Space& space) {
  const Search& search = *space.search;
  const ResolvedJob& resolved = *space.resolved;
  const Device& device = space.platform->device;
  const Device& prefill_device = space.prefill_platform->device;
  const bool two_pools = search.mode == Mode::disaggregated;
  const Demand& demand = resolved.demand;
  const double context = reserved_context(demand, device) + demand.last_input() - demand.isl;
  const double chunk = chunk_grid(search, prefill_device).front();

  Wanted wanted = space.decoders();
  // A worker that only decodes ignores this pin, and would seem to serve alone.
  if (!two_pools && search.layout.prefill_cp.value_or(1) > 1)
    wanted = wanted_for(Role::both, search.layout, search.layouts);
  const auto fit = smallest_fit(resolved, wanted, context, two_pools ? 0 : chunk, device);
  const auto reader = two_pools ? smallest_fit(resolved, space.readers(), demand.last_input(),
                                               chunk, prefill_device)
                                : std::nullopt;
  if (fit && (reader || !two_pools)) {
    const int gpus = fit->worker_gpus() * search.layout.dp.value_or(1) +
                     (reader ? reader->worker_gpus() * search.prefill_layout.dp.value_or(1) : 0);
    return {.limit = "gpus",
            .reason = fmt::format("the smallest {}deployment whose memory holds {} and one request "
                                  "has {} GPUs ({}{}), over the limit of {}",
                                  search.layouts == Layouts::any ? "" : "runnable ",
                                  resolved.model.name, gpus, describe(*fit),
                                  reader ? ", and " + describe(*reader) + " for prefill" : "",
                                  search.gpus),
            .fix = fmt::format("use --gpus {}, or narrower --weights", gpus)};
  }
  const auto unpinned =
      smallest_fit(resolved, wanted_for(Role::both, {}, search.layouts), context, chunk, device);
  return {.limit = "memory",
          .reason = fmt::format("no layout{} has the memory for {} and one request",
                                unpinned ? " with these degrees" : "", resolved.model.name),
          .fix = unpinned ? fmt::format("leave the layout free: {} fits, on {} GPUs",
                                        as_flags(*unpinned), unpinned->worker_gpus())
                          : "use shorter requests, narrower --weights or --kv-cache, or a GPU with "
                            "more memory"};
}

/// The shortest TTFT that any point reaches, to three digits, by tightening the limit while points
/// remain.
Time least_ttft(const Space& space, Search search, std::vector<Candidate> front) {
  Time missed = search.ttft_limit().value_or(Time{});
  Time met = std::ranges::min(front, {}, &Candidate::ttft).ttft;
  while (met > 1.01 * missed) {
    search.max_ttft = (met + missed) / 2;
    front = front_of(space, search);
    if (front.empty()) {
      missed = *search.max_ttft;
    } else {
      met = std::ranges::min(front, {}, &Candidate::ttft).ttft;
    }
  }
  return three_digits(met.in(millisecond), true) * millisecond;
}

Infeasible too_slow(const std::vector<Candidate>& front, const Search& search) {
  const Candidate& fastest = front.front();
  const double speed = three_digits(fastest.speed, false);
  return {.limit = "min_tok_s_per_user",
          .reason = fmt::format(
              "the most interactive point{} ({}) gives {:g} tokens/s/user, under the limit of {:g}",
              search.ttft_limit() ? " within the TTFT limit" : "", describe(fastest.layout), speed,
              search.min_tok_s_per_user.value_or(0)),
          .fix = fmt::format("use --min-tok-s-per-user {:g}", speed)};
}

Infeasible too_late(Time least, const Search& search) {
  const bool usual = !search.max_ttft;
  const double ms = least.in(millisecond);
  return {.limit = "max_ttft",
          .reason = fmt::format(
              "the quickest first token takes {:.9g} ms, over the {}limit of {:.9g} ms", ms,
              usual ? "default " : "", search.ttft_limit().value_or(Time{}).in(millisecond)),
          .fix = fmt::format("use --max-ttft {:.9g}ms", ms)};
}

Infeasible binding_limit(const Space& space) {
  const bool two_pools = space.search->mode == Mode::disaggregated;
  for (const Platform* platform :
       {space.platform, two_pools ? space.prefill_platform : space.platform}) {
    for (const std::string& obstacle : space.obstacles(*platform)) {
      const std::size_t split = obstacle.rfind("; ");
      return {.limit = "engine",
              .reason = obstacle.substr(0, split),
              .fix = obstacle.substr(split + 2) + "; or --layouts any, to estimate it anyway"};
    }
  }
  Search relaxed = *space.search;
  // A limit that nobody asked for is the first to give way.
  if (!relaxed.max_ttft && relaxed.min_tok_s_per_user) {
    Search lifted = relaxed;
    lifted.max_ttft = no_max_ttft;
    if (const auto front = front_of(space, lifted); !front.empty())
      return too_late(least_ttft(space, relaxed, front), relaxed);
  }
  relaxed.min_tok_s_per_user.reset();
  if (space.search->min_tok_s_per_user) {
    if (const auto front = front_of(space, relaxed); !front.empty())
      return too_slow(front, *space.search);
  }
  Search unlimited = relaxed;
  unlimited.max_ttft = no_max_ttft;
  const std::vector<Candidate> front = front_of(space, unlimited);
  if (front.empty()) return too_small(space);

  relaxed.max_ttft = least_ttft(space, relaxed, front);
  Infeasible result = too_late(*relaxed.max_ttft, *space.search);
  const double speed = front_of(space, relaxed).front().speed;
  if (speed < space.search->min_tok_s_per_user.value_or(0)) {
    result.fix += fmt::format(" --min-tok-s-per-user {:g}", three_digits(speed, false));
  }
  return result;
}

}  // namespace

Infeasible diagnose(const Space& space) {
  Infeasible result = binding_limit(space);
  result.system = space.platform->system.name;
  if (result.limit == "max_ttft" && !space.search->max_ttft)
    result.fix += ", or lift the limit with --max-ttft none";
  return result;
}

std::vector<std::string> limit_assumptions(const Search& search) {
  if (search.max_ttft) return {};
  return {fmt::format("Mean TTFT is held to the default limit of {:g} s; --max-ttft none lifts it.",
                      usual_max_ttft.in(second))};
}

}  // namespace llmsim
