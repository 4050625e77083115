#include "cluster/suite.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "catch.hpp"
#include "cluster/findings.hpp"

namespace llmsim {
namespace {

const System& hopper_nodes() {
  static const System system = load_system("h100-sxm");
  return system;
}

/// An 8,192-cubed matmul at a rate.
LoggedFigure matmul_at(int node, int gpu, double tflops, int repeat = 1) {
  const std::string name = "n" + std::to_string(node);
  return {TestKind::gpu,   repeat, name + std::to_string(repeat), name, std::to_string(gpu),
          "fp8_matmul_us", 8192,   1099511.627776 / tflops};
}

TEST_CASE("a wave's jobs share no node, and each node meets both its neighbours") {
  for (int nodes = 3; nodes <= 9; ++nodes) {
    const Suite suite = plan_suite({.system = hopper_nodes(),
                                    .gpus = 8 * nodes,
                                    .tests = {TestKind::gpu, TestKind::pair, TestKind::fabric}});
    std::set<std::pair<int, int>> taken;
    std::map<int, std::multiset<int>> partners;
    for (const SuiteJob& job : suite.jobs) {
      for (const int node : job.nodes) CHECK(taken.emplace(job.wave, node).second);
      if (job.kind != TestKind::pair) continue;
      partners[job.nodes[0]].insert(job.nodes[1]);
      partners[job.nodes[1]].insert(job.nodes[0]);
    }
    CHECK(static_cast<int>(suite.jobs.size()) == 3 * (2 * nodes + 1));
    for (int node = 0; node < nodes; ++node) {
      CHECK(partners[node].count((node + 1) % nodes) == 3);
      CHECK(partners[node].count((node + nodes - 1) % nodes) == 3);
    }
  }
}

TEST_CASE("the likely cost is that of whole nodes, for the waves and half an hour") {
  const Suite suite = plan_suite({.system = hopper_nodes(), .gpus = 4, .tests = {TestKind::gpu}});
  CHECK_THAT(suite.likely.in(second), WithinRel(3 * 90.0, 1e-12));
  CHECK_THAT(suite.longest.in(second), WithinRel(3 * (180.0 + 900), 1e-12));
  CHECK_THAT(rental_of(hopper_nodes(), suite).value() / hopper_nodes().costs.rental.value(),
             WithinRel(8.0, 1e-12));
  CHECK_THAT(provisioned_cost(60 * dollar / hour, suite.likely).in(dollar), WithinRel(34.5, 1e-12));
}

TEST_CASE("a run's figures follow from its logs by hand") {
  std::vector<LoggedFigure> seen{matmul_at(0, 0, 1400), matmul_at(0, 1, 1350)};
  seen.push_back({TestKind::gpu, 1, "n01", "n0", "0", "hbm_copy_us", 1e9, 800});
  seen.push_back({TestKind::gpu, 1, "n01", "n0", "0", "ecc_before", 1000, 7});
  seen.push_back({TestKind::gpu, 1, "n01", "n0", "0", "ecc_after", 2800, 11});
  for (int step = 1; step <= 6; ++step) {
    const double time = step <= warm_up_steps ? 60'000 : 1000 * step - 1500;  // 3.5 s, then 4.5 s.
    seen.push_back({TestKind::train_medium, 1, "t", "n0", "", "step_ms", 1.0 * step, time});
  }
  const Findings found = suite_findings(hopper_nodes(), 8, seen);
  REQUIRE(found.runs.size() == 2);
  CHECK_THAT(found.runs[0].figures.at("fp8_tflops"), WithinRel(1350, 1e-9));  // The slower GPU's.
  CHECK_THAT(found.runs[0].figures.at("hbm_tb_per_s"), WithinRel(2.5, 1e-9));
  CHECK_THAT(found.runs[0].ecc_errors_per_hour, WithinRel(8, 1e-9));  // Four in half an hour.
  CHECK_THAT(found.runs[1].figures.at("train_medium_tok_s_per_gpu"),
             WithinRel(128 * 4096 / 4.0 / 8, 1e-9));
  CHECK(found.outliers.empty());
}

TEST_CASE("among GPUs that differ by 4% either way, exactly those that are 20% slow are named") {
  std::mt19937 dice(20);
  std::uniform_real_distribution<double> spread(0.96, 1.04);
  for (int trial = 0; trial < 100; ++trial) {
    const int nodes = 2 + static_cast<int>(dice() % 6);
    const int slow = static_cast<int>(dice() % static_cast<unsigned>(8 * nodes));
    const bool whole_node = trial % 2 == 0;
    std::vector<LoggedFigure> seen;
    for (int gpu = 0; gpu < 8 * nodes; ++gpu) {
      const bool is_slow = whole_node ? gpu / 8 == slow / 8 : gpu == slow;
      const double rate = 1400 * spread(dice) * (is_slow ? 0.8 : 1);
      // Each also has one bad run, which the median passes over.
      for (int repeat = 1; repeat <= 3; ++repeat)
        seen.push_back(
            matmul_at(gpu / 8, gpu % 8, gpu % 3 + 1 == repeat ? rate / 2 : rate, repeat));
    }
    const std::vector<Outlier> named = suite_findings(hopper_nodes(), 8 * nodes, seen).outliers;
    REQUIRE(named.size() == 1);
    CHECK(named[0].node == "n" + std::to_string(slow / 8));
    CHECK(named[0].gpu == (whole_node ? "" : std::to_string(slow % 8)));
  }
}

TEST_CASE("of slow pairs, only the node that is in all of them is named") {
  std::vector<LoggedFigure> seen;
  for (int first = 0; first < 5; ++first) {
    const double rate = first == 1 || first == 2 ? 150 : 400;
    for (const int node : {first, (first + 1) % 5}) {
      seen.push_back({TestKind::pair, 1, std::to_string(first), std::to_string(node), "",
                      "bus_gb_per_s", 512.0 * 1024 * 1024, rate});
    }
  }
  const Findings found = suite_findings(hopper_nodes(), 40, seen);
  REQUIRE(found.outliers.size() == 1);
  CHECK(found.outliers[0].node == "2");
  CHECK_THAT(found.outliers[0].shortfall.value(), WithinRel(0.625, 1e-12));
  CHECK(found.runs.empty());
}

}  // namespace
}  // namespace llmsim
