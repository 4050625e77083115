#include <cmath>
#include <map>
#include <string>

#include "calibration/scored_run.hpp"
#include "specs_scratch.hpp"
#include "training_fixtures.hpp"

namespace llmsim::test {
namespace {

std::map<std::string, double> simulated_rows(const std::string& name,
                                             const Settings& settings = {}) {
  std::map<std::string, double> rows;
  for (const StudyRow& row : study(name, settings).rows) rows[row.id] = row.simulated.value_or(0);
  return rows;
}

}  // namespace

TEST_CASE("the MLPerf study is near the published figures") {
  const auto rows = simulated_rows("mlperf");
  const auto error = [&](const std::string& id, double published) {
    return std::abs(rows.at(id) / published - 1);
  };
  CHECK(error("gb200-fp8-vs-h100", 2.2) <= 0.12);
  CHECK(error("gb200-nvfp4-vs-h100", 3.2) <= 0.12);
  CHECK(error("nvfp4-vs-fp8", 1.4) <= 0.12);
  CHECK(error("gb300-vs-gb200", 1.9) <= 0.12);
  CHECK(error("gb300-vs-h100", 4.2) <= 0.12);
  CHECK(error("lora-gb200-vs-h100", 2.5) <= 0.12);
  CHECK(error("h100-8192-minutes", 20.8) <= 0.15);
  CHECK(error("gb200-tflops", 1960) <= 0.15);
  // A GB200 rents for $4 and an H100 for $2.
  CHECK_THAT(rows.at("gb200-per-dollar"), WithinRel(rows.at("gb200-nvfp4-vs-h100") / 2, 1e-12));
}

TEST_CASE("settings move the MLPerf study") {
  const auto usual = simulated_rows("mlperf");
  const auto starved = simulated_rows("mlperf", {{"gpu.hbm_bandwidth", "1 TB/s"}});
  CHECK(starved.at("h100-8192-minutes") > 1.1 * usual.at("h100-8192-minutes"));
  CHECK(starved.at("gb200-tflops") < 0.9 * usual.at("gb200-tflops"));
  const auto one_price = simulated_rows("mlperf", {{"costs.usd_per_gpu_hour", "3"}});
  CHECK_THAT(one_price.at("gb200-per-dollar"), WithinRel(usual.at("gb200-nvfp4-vs-h100"), 1e-12));
  CHECK(simulated_rows("mlperf", {{"gpu.hbm_capacity", "8 GB"}}).at("gb200-tflops") == 0);
}

TEST_CASE("a score is the steps and the evaluation, times the scaling factor") {
  const Scratch scratch;
  scratch.write("small.yaml",
                "{version: 1, model: llama-3.2-1b, system: h100-sxm, gpus: 2, seq_len: 2048,"
                " global_batch: 8}");
  const auto rows = simulated_rows(scratch.write("mine.yaml", R"(
version: 1
title: Mine
runs:
  small: {scenario: ./small.yaml, samples: 8000, eval_time: 1 min, scaling_factor: 1.5,
          tflop_per_sample: 10}
rows:
  - {id: time, title: Time, measure: minutes, of: small}
  - {id: rate, title: Rate, measure: tflops, of: small}
)"));
  const Time step =
      trained(training_job("llama-3.2-1b", 2048, 8), {.system = load_system("h100-sxm"), .gpus = 2})
          .points.front()
          .step;
  CHECK_THAT(rows.at("time"), WithinRel((1000 * step.in(minute) + 1) * 1.5, 1e-12));
  CHECK_THAT(rows.at("rate"), WithinRel(10 * 8 / (2 * step.in(second)), 1e-12));
}

TEST_CASE("a fit from scratch does not see the runs that a study simulates") {
  CaseTable runs{.name = "runs",
                 .columns = {"case_id", "system", "model", "gpus", "seq_len", "global_batch",
                             "measured_step_s"}};
  const auto fit_with = [&](const std::string& id, const std::string& seconds) {
    runs.rows.push_back({.cells = {id, "h100-sxm", "llama-3.2-1b", "1", "2048", "8", seconds}});
    return calibrate({runs}, {.threads = 1}, true).files.front().text;
  };
  const std::string alone = fit_with("mine", "0.4");
  REQUIRE(studied_cases().size() == 18);
  for (const std::string& id : studied_cases())
    runs.rows.push_back({.cells = {id, "h100-sxm", "llama-3.2-1b", "1", "2048", "8", "4"}});
  CHECK(calibrate({runs}, {.threads = 1}, true).files.front().text == alone);
  CHECK(fit_with("another", "4") != alone);
}

}  // namespace llmsim::test
