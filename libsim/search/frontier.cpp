#include "llmsim/frontier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

#include "search/best.hpp"
#include "search/diagnosis.hpp"
#include "search/question.hpp"
#include "serving/conversations.hpp"
#include "serving/explain.hpp"
#include "serving/point.hpp"
#include "specs/checks.hpp"

namespace llmsim {
namespace {

/// The search only approximates conversations, whose queue may also tip the cache over. So users
/// go until the limits hold, and a chance crowd would not cost a tenth of the throughput.
Solution firmly_solved(const Pools& pools, int users, const Devices& devices, const Space& space) {
  constexpr double loss = 1.1;
  const double readers = (pools.prefill ? *pools.prefill : pools.worker).layout().dp;
  constexpr double fewer = 0.96;
  const auto loop = [&](double count) {
    return solve(pools, ClosedLoop{static_cast<int>(std::min<double>(max_users, count))}, devices);
  };
  const auto firm = [&](const Solution& solution) {
    return space.within_limits(landed({}, solution.steady, pools.demand.osl)) &&
           (!pools.demand.remembered() ||
            loss * loop(std::ceil(crowding(solution.users / readers) * solution.users))
                        .steady.requests_per_s >=
                solution.steady.requests_per_s);
  };
  Solution solution = loop(users);
  if (!pools.demand.dialogue || space.search->concurrency) return solution;
  while (solution.users > 1 && !firm(solution)) solution = loop(fewer * solution.users);
  return solution;
}

/// Drops those of one system's points that solving moved off the frontier. The slowest are first.
std::vector<Point> still_on_front(std::vector<Point> found, const Space& space) {
  const auto speed = [](const Point& point) {
    return point.tok_s_per_user.value_or(second / point.ttft);
  };
  std::ranges::stable_sort(found, std::greater{}, [&](const Point& point) {
    return std::pair(speed(point), point.output_tok_s_per_gpu);
  });
  std::vector<Point> points;
  double best = 0;
  for (Point& point : found) {
    if (point.output_tok_s_per_gpu <= best ||
        !space.within_limits({.speed = speed(point), .ttft = point.ttft}))
      continue;
    best = point.output_tok_s_per_gpu;
    points.push_back(std::move(point));
  }
  std::ranges::reverse(points);
  return points;
}

Frontier frontier_of(const Space& space) {
  SearchState state = search_system(space);
  state.front.insert(state.front.end(), state.fallback.begin(), state.fallback.end());

  const std::size_t count = state.front.size();
  Frontier result{.points = std::vector<Point>(count), .evaluated = state.evaluated};
  space.crew->for_each(count, [&](std::size_t i) {
    result.points[count - 1 - i] = point_of(state.front[i], space);
  });
  if (space.resolved->demand.dialogue)
    result.points = still_on_front(std::move(result.points), space);
  if (result.points.empty()) result.infeasible.push_back(diagnose(space));
  merge(result.assumptions, platform_assumptions(*space.resolved, *space.platform));
  merge(result.assumptions, platform_assumptions(*space.resolved, *space.prefill_platform));
  for (const Point& point : result.points)
    merge(result.assumptions, point_assumptions(point, space.platform->device));
  return result;
}

}  // namespace

Point point_of(const Candidate& candidate, const Space& space) {
  Deployment deployment{.system = space.platform->system,
                        .layout = candidate.layout,
                        .concurrency = candidate.concurrency,
                        .prefill_chunk = candidate.prefill_chunk};
  if (candidate.prefill)
    deployment.prefill = {.layout = *candidate.prefill, .system = space.prefill_platform->system};
  const Platform& prefill = candidate.prefill ? *space.prefill_platform : *space.platform;
  const Pools pools = make_pools(*space.resolved, deployment, candidate.worker, candidate.reader);
  return make_point(*space.resolved, pools,
                    firmly_solved(pools, candidate.concurrency,
                                  {&space.platform->device, &prefill.device}, space),
                    *space.platform, prefill);
}

Frontier frontier(const Job& job, const Search& search, const Progress& progress) {
  const ResolvedJob resolved = resolve(job);
  Frontier result{.assumptions = job_assumptions(resolved)};
  merge(result.assumptions, limit_assumptions(search));
  std::vector<Frontier> parts(search.systems.size());
  result.search_time =
      for_all_spaces(resolved, search, progress,
                     [&](std::size_t i, const Space& space) { parts[i] = frontier_of(space); });
  for (Frontier& part : parts) {
    std::ranges::move(part.points, std::back_inserter(result.points));
    std::ranges::move(part.infeasible, std::back_inserter(result.infeasible));
    result.evaluated += part.evaluated;
    merge(result.assumptions, part.assumptions);
  }
  return result;
}

std::optional<Point> best_point(const ServingScenario& scenario, const Progress& progress) {
  std::optional<Point> point;
  for_each_space(resolve(scenario.job), scenario.search, progress, [&](Space space) {
    space.best_only = true;
    const SearchState state = search_system(space);
    if (!state.front.empty()) point = point_of(state.front.back(), space);
    if (!point || state.fallback.empty()) return;
    const Point other = point_of(state.fallback.back(), space);
    if (other.output_tok_s_per_gpu > point->output_tok_s_per_gpu) point = other;
  });
  return point;
}

std::optional<double> throughput(const Point& point, Per per) {
  if (per == Per::gpu) return point.output_tok_s_per_gpu;
  return per == Per::dollar ? point.economics.output_tokens_per_dollar
                            : point.economics.output_tok_s_per_mw;
}

std::optional<Point> best(const Frontier& frontier, double min_tok_s_per_user, Per per) {
  std::optional<Point> found;
  for (const Point& point : frontier.points) {
    if (point.tok_s_per_user.value_or(0) < min_tok_s_per_user) continue;
    if (throughput(point, per) > (found ? throughput(*found, per) : std::nullopt)) found = point;
  }
  return found;
}

Deployment deployment_of(const Point& point, const Search& search) {
  const auto system = std::ranges::find(search.systems, point.system, &System::name);
  if (system == search.systems.end())
    throw InputError(fmt::format("the search has no system named '{}'", point.system));
  Deployment deployment{.system = *system,
                        .layout = point.layout,
                        .concurrency = point.concurrency,
                        .prefill_chunk = point.prefill_chunk};
  if (point.prefill_layout)
    deployment.prefill = {.layout = *point.prefill_layout, .system = search.prefill_system};
  return deployment;
}

}  // namespace llmsim
