#include "llmsim/frontier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "search/diagnosis.hpp"
#include "search/parallel.hpp"
#include "serving/cluster.hpp"
#include "serving/explain.hpp"
#include "serving/layouts.hpp"
#include "specs/checks.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto poll_interval = std::chrono::milliseconds(20);

/// Pinned degrees that no layout of any size can keep are bad input, not a tight limit.
void check_pins(const Model& model, const LayoutPins& pins, const std::string& flags) {
  Layout layout{.tp = pins.tp.value_or(1),
                .pp = pins.pp.value_or(1),
                .ep = pins.ep.value_or(1),
                .attention_dp = pins.attention_dp.value_or(1),
                .overlap = pins.overlap.value_or(false)};
  const int widest = 2 * layout.worker_gpus() * layout.ep;
  if (!runnable_layouts(model, pins, widest).empty()) return;
  if (!pins.attention_dp && has_experts(model)) layout.attention_dp = layout.ep;
  throw InputError(layout_fault(model, layout, flags)
                       .value_or(fmt::format("{}tp: no layout of {} has the pinned degrees", flags,
                                             model.name)));
}

void check_question(const Service& service, const Search& search) {
  check(search);
  check_pins(service.model, search.layout, "--");
  check_pins(service.model, search.prefill_layout, "--prefill-");
  if (service.demand.osl > 1) return;
  if (search.min_tok_s_per_user) {
    throw InputError(
        "--min-tok-s-per-user: one output token has no speed; limit --max-ttft instead, or raise "
        "--osl");
  }
  if (search.mode == Mode::disaggregated) {
    throw InputError(
        "--osl: 1 leaves a decode pool nothing to do; give 2 or more, or --mode aggregated");
  }
}

/// Goes the way that `estimate` does, so that it reproduces the point.
Point point_of(const Candidate& candidate, const Space& space) {
  Deployment deployment{.system = space.platform->system,
                        .layout = candidate.layout,
                        .concurrency = candidate.concurrency,
                        .prefill_chunk = candidate.prefill_chunk};
  if (candidate.prefill)
    deployment.prefill = {.layout = *candidate.prefill, .system = space.prefill_platform->system};
  const Platform& prefill = candidate.prefill ? *space.prefill_platform : *space.platform;
  const Cluster cluster = make_cluster(*space.service, deployment);
  return make_point(*space.service, cluster,
                    solve(cluster, {candidate.concurrency, candidate.prefill_chunk},
                          space.platform->device, prefill.device),
                    *space.platform, prefill);
}

void add_system(Frontier& result, const Space& space) {
  const Findings findings = search_system(space);
  result.evaluated += findings.evaluated;
  if (findings.front.empty()) result.infeasible.push_back(diagnose(space));

  const std::size_t count = findings.front.size();
  const std::size_t start = result.points.size();
  result.points.resize(start + count);
  parallel_for(count, space.threads, [&](std::size_t i) {
    result.points[start + count - 1 - i] = point_of(findings.front[i], space);
  });
  merge(result.assumptions, platform_assumptions(*space.service, *space.platform));
  merge(result.assumptions, platform_assumptions(*space.service, *space.prefill_platform));
}

}  // namespace

Frontier frontier(const Job& job, const Search& search, const Progress& progress) {
  const Clock::time_point start = Clock::now();
  const Service service = settle(job);
  check_question(service, search);

  std::vector<Platform> platforms;
  platforms.reserve(search.systems.size());
  for (const System& system : search.systems)
    platforms.push_back(make_platform(system, job.engine, service.precision));
  std::optional<Platform> prefill;
  if (search.prefill_system)
    prefill = make_platform(*search.prefill_system, job.engine, service.precision);

  Frontier result{.assumptions = job_assumptions(service)};
  Clock::time_point last_poll;
  double furthest = 0;
  for (std::size_t i = 0; i < platforms.size(); ++i) {
    const auto poll = [&](double done) {
      if (!progress || Clock::now() - last_poll < poll_interval) return;
      last_poll = Clock::now();
      furthest = std::max(furthest,
                          (static_cast<double>(i) + done) / static_cast<double>(platforms.size()));
      progress(furthest);
    };
    add_system(result, {.service = &service,
                        .search = &search,
                        .platform = &platforms[i],
                        .prefill_platform = prefill ? &*prefill : &platforms[i],
                        .threads = search.threads.value_or(available_threads()),
                        .poll = poll});
  }
  result.search_time = std::chrono::duration<double>(Clock::now() - start).count() * second;
  return result;
}

std::optional<Point> best(const Frontier& frontier, double min_tok_s_per_user) {
  std::optional<Point> found;
  for (const Point& point : frontier.points) {
    if (point.tok_s_per_user.value_or(0) < min_tok_s_per_user) continue;
    if (!found || point.output_tok_s_per_gpu > found->output_tok_s_per_gpu) found = point;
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
