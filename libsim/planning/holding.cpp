#include "planning/holding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <tuple>

#include "search/fleet_search.hpp"
#include "search/least_passing.hpp"

namespace llmsim {
namespace {

int power_of_two_in(int count) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(count)));
}

/// The step between the sizes that are probed near this one.
int size_step(int servers) { return std::max(1, power_of_two_in(servers) / 64); }

/// One of the limits, as a user gives it.
struct LimitName {
  Time Latencies::* figure;
  const char* key;
  const char* flag;
  const char* words;
};
constexpr auto limit_names = std::to_array<LimitName>(
    {{&Latencies::ttft, "max_ttft", "--max-ttft", "a mean TTFT"},
     {&Latencies::tpot, "min_tok_s_per_user", "--min-tok-s-per-user", "a mean speed"},
     {&Latencies::p99_ttft, "p99", "--p99-ttft", "a p99 TTFT"},
     {&Latencies::p99_tpot, "p99", "--p99-tpot", "a p99 TPOT"}});

bool is_default(const LimitName& name, const Search& asked) {
  return (name.figure == &Latencies::ttft && !asked.max_ttft) ||
         (name.figure == &Latencies::tpot && !asked.min_tok_s_per_user);
}

/// To three digits, on the side that stays within reach.
double within_reach(double value, bool up) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 2);
  return (up ? std::floor(value / unit) + 1 : std::ceil(value / unit) - 1) * unit;
}

Infeasible missed_limits(const Latencies& reached, const Latencies& limits, const Search& asked) {
  Infeasible missed;
  std::vector<std::string> figures;
  std::string lifts;
  missed.fix = "use";
  for (const LimitName& name : limit_names) {
    const Time time = reached.*name.figure;
    const Time limit = limits.*name.figure;
    if (time <= limit) continue;
    const bool speed = name.figure == &Latencies::tpot;
    const double value = within_reach(speed ? second / time : time.in(millisecond), !speed);
    const char* unit = speed ? "tokens/s/user" : "ms";
    if (missed.limit.empty()) missed.limit = name.key;
    figures.push_back(fmt::format(
        "{} of {:.9g} {}, {} the {}{} of {:.9g} {}", name.words, value, unit,
        speed ? "under" : "over", is_default(name, asked) ? "default " : "",
        speed ? "floor" : "limit", speed ? second / limit : limit.in(millisecond), unit));
    missed.fix += fmt::format(" {} {:.9g}{}", name.flag, value, speed ? "" : unit);
    if (is_default(name, asked) && lifts.empty())
      lifts = speed ? "--min-tok-s-per-user 0" : "--max-ttft none";
  }
  missed.reason = fmt::format("however many GPUs it has, the nearest fleet replays with {}",
                              fmt::join(figures, ", and "));
  if (!lifts.empty()) missed.fix += ", or lift it with " + lifts;
  return missed;
}

}  // namespace

Latencies latency_limits(const Search& search, const Need& need) {
  const double speed = search.min_tok_s_per_user.value_or(0);
  return {.ttft = search.ttft_limit().value_or(no_max_ttft),
          .tpot = speed > 0 ? second / speed : no_max_ttft,
          .p99_ttft = need.p99.ttft.value_or(no_max_ttft),
          .p99_tpot = need.p99.tpot.value_or(no_max_ttft)};
}

HoldingSearch::HoldingSearch(const Space& space, const Arrivals& arrivals, const Lineups& lineups,
                             const Need& need)
    : space_(&space),
      arrivals_(&arrivals),
      lineups_(&lineups),
      headroom_(need.headroom),
      limits_(latency_limits(*space.search, need)) {}

int HoldingSearch::most_servers() const {
  return power_of_two_in(std::max(1, most_pool_gpus / space_->platform->system.costs.server_gpus));
}

/// The closed form spares the replay of a lineup that it finds too slow. Where lengths are equal, a
/// tail is no better than the mean.
Latencies HoldingSearch::expected(const Lineup& lineup) const {
  if (arrivals_->own_rate()) return {.ttft = lineup.ttft, .tpot = lineup.tpot};
  return {lineup.ttft, lineup.tpot, lineup.ttft, lineup.tpot};
}

std::optional<Lineup> HoldingSearch::passing(int servers, const Trial& trial) const {
  std::vector<Lineup> lineups = lineups_->shortlist(servers, trial.stress_rate());
  std::erase_if(lineups, [&](const Lineup& lineup) { return !expected(lineup).within(limits_); });
  if (lineups.empty()) return std::nullopt;
  // The one with the most room goes first. Two pools are more to run, so they must be clearly so.
  std::ranges::stable_sort(lineups, {}, [&](const Lineup& it) {
    const double strain = it.load + it.prompt_load + (it.reader == nullptr ? 0 : 0.1) +
                          it.ttft / limits_.ttft + (it.ttft + it.long_prompt) / limits_.p99_ttft +
                          it.tpot / std::min(limits_.tpot, limits_.p99_tpot);
    return std::pair(it.servers, strain);
  });
  if (trial.run(lineups_->pools_of(lineups[0]), limits_, space_->stretch(0, 0))) return lineups[0];

  // Threads take the rest in order, so the first that passes does not depend on their number.
  std::atomic<std::size_t> next = 1;
  std::atomic<std::size_t> first = lineups.size();
  const auto attempt = [&](std::size_t) {
    const std::size_t i = next++;
    if (i > first || !trial.run(lineups_->pools_of(lineups[i]), limits_)) return;
    for (std::size_t seen = first; i < seen;) first.compare_exchange_weak(seen, i);
  };
  space_->crew->for_each(lineups.size() - 1, attempt, space_->stretch(0, 0));
  return first < lineups.size() ? std::optional(lineups[first]) : std::nullopt;
}

/// A short trace may pass by the luck of how its bursts fall. So the servers must also serve it on
/// the rungs below, or a lighter load could cost more. Longer runs leave less to luck.
bool HoldingSearch::holds_below(int servers, const Trial& trial) const {
  if (!arrivals_->own_rate()) return true;
  constexpr double most_rungs = 12;
  constexpr double requests_in_all = 100'000;
  constexpr double usual_run_seconds = 100;
  const double each = std::max(static_cast<double>(arrivals_->trace_size()),
                               usual_run_seconds * trial.design_rate());
  const int rungs = static_cast<int>(std::min(most_rungs, requests_in_all / each));
  return std::ranges::all_of(std::views::iota(0, rungs), [&](int below) {
    const double load = load_under(rung_above(trial.design_rate()) - below - 1);
    return passing(servers, Trial(*space_, *arrivals_, load, 0)).has_value();
  });
}

std::optional<Lineup> HoldingSearch::smallest(const Trial& trial) const {
  int enough = 1;
  std::optional<Lineup> best = passing(enough, trial);
  while (!best && enough < most_servers()) best = passing(enough *= 2, trial);
  if (!best) return best;
  const int least_step = size_step(enough / 2);
  for (int step = enough / 4; step >= least_step; step /= 2) {
    space_->poll(1 - 0.8 * std::log(2.0 * step / least_step) / std::log(128.0));
    if (const std::optional<Lineup> fewer = passing(enough - step, trial)) {
      if (fewer->servers < best->servers) best = fewer;
      enough -= step;
    }
  }
  // Where only luck meets the limits, growing stops at the last fleet that had it.
  constexpr int most_growth = 8;
  std::optional<Lineup> grown = best;
  for (int step = 0; step < most_growth && enough < most_servers(); ++step) {
    if (grown && holds_below(enough, trial)) return grown;
    enough += size_step(enough);
    grown = passing(enough, trial);
    if (grown) best = grown;
  }
  return best;
}

std::optional<HoldingSearch::Busiest> HoldingSearch::busiest(int servers) const {
  servers -= servers % size_step(servers);
  const double most = lineups_->most_requests_per_s(servers);
  if (most <= trickle_rate) return std::nullopt;
  const int top = rung_above(most);
  const auto peak_at = [&](int depth) { return load_under(top - depth) / (1 + headroom_); };
  const auto firmly = [&](int count, double peak) {
    const Trial trial(*space_, *arrivals_, peak, headroom_);
    const std::optional<Lineup> found = passing(count, trial);
    return found && holds_below(count, trial) ? found : std::nullopt;
  };
  std::optional<Busiest> best;
  const auto holds = [&](int depth) {
    const auto found = firmly(servers, peak_at(depth));
    if (found) best = {*found, peak_at(depth)};
    return found.has_value();
  };
  const std::optional<int> depth = least_passing(0, top - rung_above(trickle_rate), holds);
  if (!best || !depth) return std::nullopt;
  // Fewer servers may reach the same rung.
  for (int count = servers; count > 1;) {
    count -= size_step(count - 1);
    const auto fewer = firmly(count, best->peak);
    if (!fewer) break;
    best->lineup = *fewer;
  }
  // A size may fail where a smaller one passes. If a plan for this load finds one, climb from it.
  for (int at = *depth; at >= 0; --at) {
    const std::optional<Lineup> least =
        smallest(Trial(*space_, *arrivals_, peak_at(at), headroom_));
    if (!least || least->servers > (at == *depth ? best->lineup.servers - 1 : servers)) break;
    best = {*least, peak_at(at)};
  }
  return best;
}

std::optional<Infeasible> HoldingSearch::out_of_reach(const Trial& trial,
                                                      const Search& asked) const {
  // The fewest limits give way, defaults before the user's own, and by the least.
  const auto distance = [&](const Latencies& reached) {
    std::tuple<int, int, double> missed{0, 0, 1};
    for (const LimitName& name : limit_names) {
      const double excess = reached.*name.figure / limits_.*name.figure;
      if (excess <= 1) continue;
      std::get<0>(missed) += is_default(name, asked) ? 0 : 1;
      ++std::get<1>(missed);
      std::get<2>(missed) *= excess;
    }
    return missed;
  };
  std::vector<Lineup> lineups = lineups_->shortlist(most_servers(), trial.stress_rate());
  std::ranges::stable_sort(lineups, {}, [&](const Lineup& it) {
    return distance({it.ttft, it.tpot, std::max(it.ttft, it.long_prompt), it.tpot});
  });
  // A trace's figures are further from the closed form's.
  const std::size_t most_tried = arrivals_->own_rate() ? 12 : 3;
  std::vector<Latencies> figures;
  for (const Lineup& lineup : lineups | std::views::take(most_tried)) {
    if (const auto found =
            trial.run(lineups_->pools_of(lineup), any_latencies, space_->stretch(1, 1)))
      figures.push_back(worst_of(*found, expected(lineup)));
  }
  if (figures.empty()) return std::nullopt;
  const Latencies nearest = std::ranges::min(figures, {}, distance);
  if (nearest.within(limits_)) return std::nullopt;
  Infeasible missed = missed_limits(nearest, limits_, asked);
  missed.system = space_->platform->system.name;
  if (arrivals_->own_rate() && nearest.p99_ttft > limits_.p99_ttft) {
    missed.reason +=
        fmt::format("; 1% of the prompts have {} tokens or more", arrivals_->long_prompt());
  }
  return missed;
}

}  // namespace llmsim
