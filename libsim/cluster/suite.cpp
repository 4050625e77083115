#include "cluster/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/text.hpp"
#include "cluster/profiles.hpp"
#include "cluster/suite_scripts.hpp"
#include "launch/dialect.hpp"
#include "launch/megatron.hpp"
#include "llmsim/serving.hpp"
#include "llmsim/training.hpp"
#include "specs/checker.hpp"

namespace llmsim {
namespace {

constexpr int most_suite_gpus = 1 << 14;

// The full level is the published framework's. Its ten runs for stability are of the short tests.
constexpr int cold_runs = 3;
constexpr int stability_runs = 10;
constexpr int large_steps = 1000;
constexpr int medium_steps = 500;
constexpr int full_prompts = 10'000;
constexpr int quick_steps = warm_up_steps + 6;
constexpr int quick_turns = 3;  // Requests of each user.

// These times are assumed. They set only the limits and the likely cost.
constexpr Time microbench_time = 90 * second;
constexpr Time all_reduce_run_time = 30 * second;
constexpr Time trainer_start = 90 * second;
constexpr Time server_start = 3 * minute;
constexpr Time making_and_destroying = 30 * minute;

SuiteTest skipped_test(std::string why) { return {.skipped = std::move(why)}; }

SuiteTest all_reduce_test(int nodes, int gpus_per_node) {
  if (nodes * gpus_per_node == 1) return skipped_test("one GPU has nothing to reduce with");
  SuiteTest test{.nodes = nodes,
                 .gpus_per_node = gpus_per_node,
                 .uses_mpi = nodes > 1,
                 .likely = all_reduce_run_time};
  write_all_reduce(test);
  return test;
}

/// A power of two of GPUs, spread evenly over the fewest nodes.
SuiteTest spread_test(int gpus, const Suite& suite) {
  const int each =
      std::min(gpus, static_cast<int>(std::bit_floor(static_cast<unsigned>(suite.gpus_per_node))));
  if (gpus / each > suite.nodes)
    return skipped_test(fmt::format("{} GPUs do not spread evenly over the nodes", gpus));
  return {.nodes = gpus / each, .gpus_per_node = each};
}

SuiteTest misfit(const Model& model, int gpus) {
  return skipped_test(
      fmt::format("{} does not fit on {} GPU{}", model.name, gpus, gpus == 1 ? "" : "s"));
}

SuiteTest training_test(const SuiteRequest& request, const Suite& suite, bool large) {
  const auto [job, search] = training_profile(request.system, request.gpus, large);
  const Outcome<Training> outcome = train(job, search);
  if (std::holds_alternative<Infeasible>(outcome)) return misfit(job.model, search.gpus);
  SuiteTest test = spread_test(search.gpus, suite);
  if (!test.skipped.empty()) return test;
  const TrainingPoint& best = std::get<Training>(outcome).points.front();
  const int full = large ? large_steps : medium_steps;
  const int steps = request.level == Level::full ? full : quick_steps;
  test.likely = trainer_start + steps * best.step;
  write_training(test, megatron_script(job, best.layout, request.system, test.nodes, steps), steps);
  return test;
}

SuiteTest serving_test(const SuiteRequest& request, const Suite& suite) {
  auto [job, deployment] =
      serving_profile(request.system, request.gpus, 1, std::string(suite_engine));
  SuiteTest test = spread_test(deployment.layout.tp, suite);
  if (!test.skipped.empty()) return test;
  test.likely = server_start;
  std::vector<ServedLoad> loads;
  std::optional<Server> server;  // That of the largest batch serves them all.
  for (const int batch : profile_batches) {
    deployment.concurrency = batch;
    const Outcome<Estimate> outcome = estimate(job, deployment);
    const auto* served = std::get_if<Estimate>(&outcome);
    if (served == nullptr) continue;
    if (!served->point.broken_rules.empty())
      return skipped_test(served->point.broken_rules.front());
    const int requests = request.level == Level::full ? full_prompts : quick_turns * batch;
    test.likely += requests / served->point.requests_per_s * second;
    loads.push_back({.load = {.own_tokens = job.workload.isl,
                              .output_tokens = job.workload.osl,
                              .users = batch},
                     .requests = requests});
    server = plan_servers(job, deployment, *served, Starter::person).front();
  }
  if (!server) return misfit(job.model, deployment.layout.tp);
  server->nodes = test.nodes;
  write_serving(test, job.model, *server, loads);
  return test;
}

SuiteTest test_of_kind(TestKind kind, const SuiteRequest& request, const Suite& suite) {
  switch (kind) {
    case TestKind::gpu: {
      SuiteTest test{.gpus_per_node = suite.gpus_per_node, .likely = microbench_time};
      write_microbench(test);
      return test;
    }
    case TestKind::node:
      if (suite.nodes == 1) return skipped_test("it compares two nodes or more");
      return all_reduce_test(1, suite.gpus_per_node);
    case TestKind::pair:
      if (suite.nodes < 3) return skipped_test("it compares three nodes or more");
      return all_reduce_test(2, suite.gpus_per_node);
    case TestKind::fabric:
      return all_reduce_test(suite.nodes, suite.gpus_per_node);
    case TestKind::serve:
      return serving_test(request, suite);
    default:
      return training_test(request, suite, kind == TestKind::train_large);
  }
}

using NodeGroups = std::vector<std::vector<int>>;

NodeGroups node_groups(int nodes, int size) {
  NodeGroups groups;
  for (int first = 0; first + size <= nodes; first += size) {
    std::vector<int>& group = groups.emplace_back(static_cast<std::size_t>(size));
    std::iota(group.begin(), group.end(), first);
  }
  return groups;
}

/// Each node with both its neighbours in a ring, so that a slow pair can be put down to one node.
NodeGroups ring_pairs(int nodes) {
  NodeGroups pairs;
  for (const int first : {0, 1}) {
    for (int node = first; node + 1 < nodes; node += 2) pairs.push_back({node, node + 1});
  }
  pairs.push_back({0, nodes - 1});
  return pairs;
}

void add_jobs(Suite& suite, const SuiteTest& test, Level level) {
  const bool profile = test.kind > TestKind::fabric;
  const int repeats = level == Level::full && !profile ? stability_runs : cold_runs;
  const NodeGroups groups =
      test.kind == TestKind::pair ? ring_pairs(suite.nodes) : node_groups(suite.nodes, test.nodes);
  int wave = suite.jobs.empty() ? -1 : suite.jobs.back().wave;
  std::vector<bool> busy(static_cast<std::size_t>(suite.nodes), true);
  const auto is_busy = [&](int node) -> bool { return busy[static_cast<std::size_t>(node)]; };
  const auto add = [&](int repeat, const std::vector<int>& nodes) {
    if (std::ranges::any_of(nodes, is_busy)) {
      ++wave;
      busy.assign(busy.size(), false);
      suite.likely += test.likely;
      suite.longest += test.limit();
    }
    for (const int node : nodes) busy[static_cast<std::size_t>(node)] = true;
    suite.jobs.push_back({test.kind, repeat, wave, nodes});
  };
  for (int repeat = 1; repeat <= repeats; ++repeat) {
    if (profile) {  // Its runs take the groups in turn.
      add(repeat, groups[static_cast<std::size_t>(repeat - 1) % groups.size()]);
    } else {
      for (const std::vector<int>& group : groups) add(repeat, group);
    }
  }
}

}  // namespace

Suite plan_suite(const SuiteRequest& request) {
  const System& system = request.system;
  check(system);
  Checker().within("gpus", request.gpus, {1, most_suite_gpus});
  if (!Server{.architecture = system.gpu.architecture}.on_nvidia()) {
    throw InputError(fmt::format(
        "--system: the tests need NVIDIA's GPUs; for {}, run what `llmsim cluster expect` lists",
        one_line(system.name)));
  }
  Suite suite{.gpus_per_node = std::min(request.gpus, system.gpus_per_node)};
  suite.nodes = request.gpus / suite.gpus_per_node;
  if (request.gpus % suite.gpus_per_node != 0) {
    throw InputError(
        fmt::format("--gpus: {} do not fill nodes of {}; for other nodes, add --set "
                    "system.gpus_per_node=N",
                    request.gpus, suite.gpus_per_node));
  }
  for (std::size_t index = 0; index < test_names.size(); ++index) {
    const auto kind = static_cast<TestKind>(index);
    if (!request.tests.empty() && std::ranges::count(request.tests, kind) == 0) continue;
    SuiteTest& test = suite.tests.emplace_back(test_of_kind(kind, request, suite));
    test.kind = kind;
    if (test.skipped.empty()) add_jobs(suite, test, request.level);
  }
  if (suite.jobs.empty()) {
    throw InputError(fmt::format("--tests: {} cannot run, since {}",
                                 name_of(suite.tests.front().kind), suite.tests.front().skipped));
  }
  return suite;
}

std::optional<MoneyRate> rental_of(const System& system, const Suite& suite) {
  if (!system.costs.rental) return std::nullopt;
  return suite.nodes * system.gpus_per_node * *system.costs.rental;
}

Money provisioned_cost(MoneyRate price, Time time) {
  return price * (time + making_and_destroying);
}

}  // namespace llmsim
