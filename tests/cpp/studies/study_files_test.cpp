#include <algorithm>

#include "catch.hpp"
#include "llmsim/study.hpp"
#include "options/scenario_file.hpp"
#include "specs_scratch.hpp"

namespace llmsim {
namespace {

constexpr std::string_view base_scenario = R"(version: 1
model: llama-3.1-8b
system: h100-sxm
isl: 1k
osl: 256
gpus: 1
assumptions:
  gpu.hbm_bandwidth: {value: 3 TB/s, source: 'A "guess": #1, café', sweep: [2 TB/s, 3 TB/s]}
  scenario.kv_cache: {value: fp8, source: "null"}
set: {engine.serving.max_batch: 64}
)";

TEST_CASE("a scenario's text reads back as the same question, from another folder") {
  const test::Scratch scratch;
  scratch.write("base.yaml", base_scenario);
  scratch.write("my: gpu.yaml", "version: 1\nextends: h200-sxm\nscale_up: {domain: 4}\n");
  const ScenarioFile file = load_scenario_file(
      scratch.write("child.yaml", "version: 1\nextends: ./base.yaml\nsystem: './my: gpu.yaml'\n"),
      {{"scenario.max_ttft", "2 s"}, {"gpu.hbm_bandwidth", "4 TB/s"}});
  const std::string text = scenario_text(file, scratch.folder() / "saved");
  const ScenarioFile again = load_scenario_file(scratch.write("saved/again.yaml", text));
  CHECK(again.assumptions == file.assumptions);
  CHECK(scenario_text(again, scratch.folder() / "saved") == text);

  const auto [job, search] = std::get<ServingScenario>(read_scenario(again));
  CHECK(job.workload == Workload{.isl = 1024, .osl = 256});
  CHECK(job.precision.kv_cache == parse_format("fp8"));
  CHECK(std::ranges::count(job.engine.settings, Setting{"engine.serving.max_batch", "64"}) == 1);
  CHECK(search.max_ttft == 2 * second);
  CHECK(search.systems.at(0).scale_up.domain == 4);
  CHECK(search.systems.at(0).gpu.hbm_bandwidth == 4 * terabyte / second);
}

TEST_CASE("built-in scenarios survive being saved") {
  const test::Scratch scratch;
  const ScenarioFile file = load_scenario_file(GENERATE("keynote-h200-tp64", "mlperf-lora-h100"));
  const std::string text = scenario_text(file, scratch.folder());
  const std::string path = scratch.write("saved.yaml", text);
  CHECK(load_scenario_file(path).assumptions == file.assumptions);
  CHECK(compare(read_scenario(file), load_scenario(path), {.attribute = false}).ratio == 1.0);
}

TEST_CASE("a row with an infeasible side has a reason and a best interactivity, but no ratio") {
  const test::Scratch scratch;
  scratch.write("base.yaml", base_scenario);
  scratch.write("eager.yaml", R"(version: 1
extends: ./base.yaml
min_tok_s_per_user: 1000
set: {gpu.hbm_bandwidth: 2 TB/s}
)");
  scratch.write("rows.yaml", R"(version: 1
title: Too eager
rows: [{id: eager, title: Eager, published: 2, of: ./eager.yaml, over: ./base.yaml}]
)");
  // Paths hold from the file that gives them.
  const Study found = study(scratch.write("other/mine.yaml", "version: 1\nextends: ../rows.yaml"));
  const StudyRow& row = found.rows.at(0);
  CHECK(row.published == 2.0);
  CHECK_FALSE(row.simulated);
  CHECK(row.over.value().side.throughput);
  const Side& side = row.of.value().side;
  CHECK_FALSE(std::get<Infeasible>(side.best).reason.empty());
  // 15 GB of weights at 2 TB/s allow 133 tokens a second.
  CHECK(side.best_tok_s_per_user > 80.0);
  CHECK(side.best_tok_s_per_user < 134.0);
  CHECK_THAT(row.working, ContainsSubstring("eager cannot meet the limits"));
  // The cache format once, and the bandwidth of each side.
  CHECK(found.assumptions.size() == 3);
}

TEST_CASE("a study labels dollars that rest on an estimated price") {
  const test::Scratch scratch;
  scratch.write("run.yaml", R"(version: 1
model: llama-3.1-8b
system: b200-sxm
gpus: 8
seq_len: 4k
global_batch: 8
)");
  const std::string path = scratch.write("study.yaml", R"(version: 1
title: Dollars
runs: {run: {scenario: ./run.yaml, samples: 8000, eval_time: 0 s, scaling_factor: 1}}
rows: [{id: same, title: Same, measure: speedup_per_dollar, of: run, over: run}]
)");
  CHECK_THAT(study(path, {{"costs.estimate", "a guess"}}).rows.at(0).working,
             ContainsSubstring("is an estimate"));
  CHECK_THAT(study(path, {{"costs.usd_per_gpu_hour", "3"}}).rows.at(0).working,
             !ContainsSubstring("estimate"));
}

TEST_CASE("a study refuses keys that it would have to ignore") {
  const test::Scratch scratch;
  scratch.write("a.yaml", base_scenario);
  const auto refused = [&](const std::string& rows) {
    return test::refusal([&] {
      return study(scratch.write("study.yaml", "version: 1\ntitle: T\nrows: [" + rows + "]"));
    });
  };
  const std::string row = "{id: x, title: X, of: ./a.yaml, over: ./a.yaml";
  CHECK(refused(row + "}") == "accepted");
  CHECK_THAT(refused(row + "}, " + row + "}"), ContainsSubstring("earlier row"));
  CHECK_THAT(refused(row + ", published: 1, published_under: 2}"), ContainsSubstring("give one"));
  CHECK_THAT(refused(row + ", measure: speedup, per: dollar}"),
             ContainsSubstring("speedup_per_dollar"));
}

}  // namespace
}  // namespace llmsim
