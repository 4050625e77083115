#include "llmsim/cluster.hpp"

#include <algorithm>
#include <random>

#include "catch.hpp"
#include "specs_scratch.hpp"

namespace llmsim {
namespace {

constexpr const char* link_metric = "all_reduce_512mb_gb_per_s";

Expectation expected_of(const std::vector<Expectation>& all, const std::string& metric) {
  const auto found = std::ranges::find(all, metric, &Expectation::metric);
  REQUIRE(found != all.end());
  return *found;
}

/// A run whose figures are these multiples of the expected ones.
ClusterRun run_at(const std::vector<Expectation>& all, std::map<std::string, double> figures) {
  for (auto& [metric, figure] : figures) figure *= expected_of(all, metric).value.value();
  return {.name = "run", .figures = std::move(figures)};
}

const std::vector<Expectation>& one_node() {
  static const std::vector<Expectation> all = cluster_expect(load_system("h100-sxm"), 8);
  return all;
}

Scorecard card_of(std::vector<ClusterRun> runs) {
  return cluster_score(load_system("h100-sxm"), 8, {.runs = std::move(runs)});
}

TEST_CASE("the composites weigh the axes 40/35/15/10 and the profiles 40/25/20/15") {
  const System h100 = load_system("h100-sxm");
  const ClusterRun run = run_at(cluster_expect(h100, 64), {{"fp8_tflops", 0.9},
                                                           {link_metric, 0.6},
                                                           {"variation", 1.25},
                                                           {"hbm_tb_per_s", 1.02},
                                                           {"train_large_tok_s_per_gpu", 0.7},
                                                           {"train_medium_tok_s_per_gpu", 0.8},
                                                           {"infer_batch_8_requests_per_s", 0.9},
                                                           {"infer_latency_p99_s", 2}});
  const Scorecard card = cluster_score(h100, 64, {.runs = {run}});
  // 0.4 x 90 + 0.35 x 60 + 0.15 x 80 + 0.1 x 100, since no part scores above 100.
  CHECK_THAT(card.axis_score.value(), WithinRel(79.0, 1e-9));
  // 0.4 x 70 + 0.25 x 80 + 0.2 x 90 + 0.15 x 50.
  CHECK_THAT(card.profile_score.value(), WithinRel(73.5, 1e-9));
  CHECK_THAT(card.score, WithinRel(76.25, 1e-9));
  CHECK(card.grade == "B-");
  CHECK(card.weak_axis == "interconnect");
  CHECK(card.penalties.at(0).profile == "TRAIN_LARGE");
  CHECK(card.penalties.at(0).factor > 1);
}

TEST_CASE("a missing axis has no score, and the others share its weight") {
  const Scorecard card = card_of({run_at(one_node(), {{"fp8_tflops", 1}, {"hbm_tb_per_s", 0.5}})});
  CHECK_FALSE(card.axes.at(1).score);
  CHECK_FALSE(card.axes.at(2).score);
  CHECK_FALSE(card.profile_score);
  CHECK_THAT(card.score, WithinRel((0.4 * 100 + 0.1 * 50) / 0.5, 1e-9));
  CHECK_THAT(test::refusal([] { return card_of({}); }), ContainsSubstring("no axis"));
}

TEST_CASE("a run with more than 10 ECC errors an hour is rejected") {
  ClusterRun kept = run_at(one_node(), {{"fp8_tflops", 0.98}});
  kept.ecc_errors_per_hour = 10;
  ClusterRun faulty = run_at(one_node(), {{"fp8_tflops", 0.1}});
  faulty.ecc_errors_per_hour = 10.5;
  const Scorecard card = card_of({kept, faulty});
  CHECK(card.rejected_runs == 1);
  CHECK_THAT(card.score, WithinRel(98.0, 1e-9));
  CHECK_THAT(card.warnings.at(0), ContainsSubstring("10.5 ECC errors"));
}

TEST_CASE("a figure above the wire's rate is rejected") {
  // A switch that reduces lets each GPU send its data once, at 450 GB/s. NCCL reports that as
  // 2 x 7/8 x 450 = 787.5 GB/s.
  CHECK(card_of({{.figures = {{link_metric, 780}}}}).warnings.empty());
  CHECK_THROWS_WITH(card_of({{.figures = {{link_metric, 1575}}}}),
                    ContainsSubstring("200% of the datasheet's or the wire's rate"));
}

TEST_CASE("stability is the coefficient of variation of repeated runs") {
  const auto run = [](double tflops) { return ClusterRun{.figures = {{"fp8_tflops", tflops}}}; };
  // A mean of 1,400 and a sample deviation of 70: 5%, where 2% is healthy.
  const Scorecard card = card_of({run(1330), run(1400), run(1470)});
  CHECK_THAT(card.variation.value(), WithinRel(0.05, 1e-9));
  CHECK_THAT(card.axes.at(2).score.value(), WithinRel(40.0, 1e-9));
  CHECK_FALSE(card_of({run(1330), run(1470)}).variation);
}

TEST_CASE("a profile that cannot fit says so, and scores nothing") {
  // 175 billion parameters at 16 bytes are 2.8 TB, against 0.7 TB.
  const Expectation large = expected_of(one_node(), "train_large_tok_s_per_gpu");
  CHECK_FALSE(large.value);
  CHECK_THAT(large.method, ContainsSubstring("cannot fit on 8 GPUs"));
  const Scorecard card = card_of({{.figures = {{large.metric, 500}, {"hbm_tb_per_s", 3}}}});
  CHECK_FALSE(card.profile_score);
  CHECK_THAT(card.warnings.at(0), ContainsSubstring("is not scored"));
}

TEST_CASE("the system as it is expects what was measured") {
  // On two nodes, the NICs are not what limits a healthy all-reduce.
  const int gpus = GENERATE(8, 16, 64);
  const System h100 = load_system("h100-sxm");
  const ClusterRun run = run_at(cluster_expect(h100, gpus),
                                {{"fp8_tflops", 0.8}, {link_metric, 0.7}, {"hbm_tb_per_s", 0.9}});
  const Settings shortfalls = cluster_score(h100, gpus, {.runs = {run}}).shortfalls;
  const std::vector<Expectation> after = cluster_expect(load_system("h100-sxm", shortfalls), gpus);
  for (const auto& [metric, figure] : run.figures) {
    CAPTURE(gpus, metric);
    CHECK_THAT(expected_of(after, metric).value.value(), WithinRel(figure, 1e-3));
  }
}

TEST_CASE("a figure in the wrong unit is scored as it stands") {
  const Scorecard card = card_of({{.figures = {{"fp8_tflops", 1e-6}, {link_metric, 1e-6}}}});
  CHECK(card.grade == "F");
}

/// The share of weekly series with 3% noise that are flagged when their last weeks fall by 15%.
double flagged_share(std::size_t weeks, std::size_t fallen) {
  constexpr int draws = 4000;
  std::mt19937 bits(static_cast<unsigned>(weeks));
  std::normal_distribution<double> noise(1, 0.03);
  int flagged = 0;
  std::vector<double> series(weeks);
  for (int draw = 0; draw < draws; ++draw) {
    for (std::size_t week = 0; week < weeks; ++week)
      series[week] = (week + fallen >= weeks ? 85 : 100) * noise(bits);
    flagged += find_regression(series) ? 1 : 0;
  }
  return 1.0 * flagged / draws;
}

TEST_CASE("a 15% drop in a weekly series with 3% noise is flagged, and a flat series is not") {
  const std::size_t weeks = GENERATE(8U, 13U, 26U, 52U);
  CAPTURE(weeks);
  CHECK(flagged_share(weeks, 0) < 0.01);
  CHECK(flagged_share(weeks, 1) > 0.95);
  CHECK(flagged_share(weeks, 2) > 0.99);
}

TEST_CASE("a regression has its start and its size, and one that has passed is none") {
  const Regression found = find_regression(std::vector<double>{100, 100, 100, 100, 80, 80}).value();
  CHECK(found.since == 4);
  CHECK_THAT(found.drop, WithinRel(0.2, 1e-9));
  CHECK_FALSE(find_regression(std::vector<double>{100, 100, 100, 100, 80, 100}));
  CHECK_FALSE(find_regression(std::vector<double>{100, 100, 50}));
  CHECK_THROWS_AS(find_regression(std::vector<double>{100, 0}), InputError);
}

}  // namespace
}  // namespace llmsim
