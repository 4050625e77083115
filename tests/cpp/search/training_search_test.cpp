#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <tuple>

#include "options/scenario_file.hpp"
#include "options/training_options.hpp"
#include "specs/layout.hpp"
#include "specs/training_layout.hpp"
#include "specs_scratch.hpp"
#include "training/account.hpp"
#include "training/step.hpp"
#include "training_fixtures.hpp"

namespace llmsim::test {
namespace {

/// Every value of every choice up to its bound, whether or not it runs.
std::vector<TrainingLayout> every_training_layout(const TrainingJob& job, int gpus) {
  std::vector<TrainingLayout> layouts{{}};
  const auto vary = [&]<typename Value>(Value TrainingLayout::* choice, int low, int high) {
    std::vector<TrainingLayout> varied;
    for (TrainingLayout layout : layouts) {
      for (int value = low; value <= high; ++value) {
        layout.*choice = static_cast<Value>(value);
        if (gpus % layout.gpus() == 0) varied.push_back(layout);
      }
    }
    layouts = varied;
  };
  for (const auto degree :
       {&TrainingLayout::tp, &TrainingLayout::cp, &TrainingLayout::pp, &TrainingLayout::dp})
    vary(degree, 1, gpus);
  std::erase_if(layouts, [&](const TrainingLayout& layout) { return layout.gpus() != gpus; });
  vary(&TrainingLayout::ep, 1, gpus);
  vary(&TrainingLayout::virtual_stages, 1, layer_count(job.model));
  vary(&TrainingLayout::micro_batch, 1, job.global_batch);
  std::erase_if(layouts, [&](const TrainingLayout& layout) { return !runs(job, layout); });
  vary(&TrainingLayout::sharding, 0, 3);
  vary(&TrainingLayout::recompute, 0, 2);
  return layouts;
}

/// The ten shortest steps, of the best for each set of degrees. Nothing is shared or pruned.
std::vector<double> brute_force_steps(const TrainingJob& job, const TrainingSearch& search) {
  const TrainingSetup setup = make_training_setup(job, search.system);
  const ResolvedTrainingJob& resolved = setup.resolved;
  std::map<std::tuple<int, int, int, int>, double> best;
  for (const TrainingLayout& layout : every_training_layout(job, search.gpus)) {
    const bool searched = search.sharding ? layout.sharding == search.sharding
                                          : layout.pp == 1 || layout.sharding < Sharding::zero2;
    if (!searched) continue;
    const StagedGraph graph =
        build_graph(build_layers(resolved, layout, search.system.scale_up.domain), layout.pp);
    const LayerCosts costs = layer_costs(resolved, *graph.layers, layout, setup.training_device);
    if (!fits(fullest_rank(resolved, graph, costs.footprints, layout, setup.training_device)))
      continue;
    const double step =
        step_parts(resolved, graph, costs, layout, setup.training_device).total().in(second);
    double& kept =
        best.try_emplace({layout.tp, layout.cp, layout.pp, layout.ep}, step).first->second;
    kept = std::min(kept, step);
  }
  std::vector<double> steps;
  steps.reserve(best.size());
  for (const auto& [degrees, step] : best) steps.push_back(step);
  std::ranges::sort(steps);
  steps.resize(std::min<std::size_t>(steps.size(), 10));
  return steps;
}

/// The search after the flags of a fix are added to its command line.
TrainingSearch with_fix(TrainingSearch search, const std::string& fix) {
  const std::map<std::string, std::optional<int>*> counts{
      {"--tp", &search.tp},
      {"--cp", &search.cp},
      {"--pp", &search.pp},
      {"--dp", &search.dp},
      {"--ep", &search.ep},
      {"--virtual-stages", &search.virtual_stages},
      {"--micro-batch", &search.micro_batch}};
  const auto index = [](const auto& names, const std::string& name) {
    return std::ranges::find(names, name) - names.begin();
  };
  std::istringstream words(fix.substr(fix.rfind("use --") + 4));
  for (std::string flag, value; words >> flag >> value;) {
    if (flag == "--gpus") {
      search.gpus = std::stoi(value);
    } else if (flag == "--sharding") {
      search.sharding = static_cast<Sharding>(index(sharding_names, value));
    } else if (flag == "--recompute") {
      search.recompute = static_cast<Recompute>(index(recompute_names, value));
    } else {
      *counts.at(flag) = std::stoi(value);
    }
  }
  return search;
}

}  // namespace

TEST_CASE("the training search equals brute force, on any number of threads") {
  const std::string model = GENERATE("llama-2-7b", "mixtral-8x7b", "qwen3-30b-a3b");
  const std::string capacity = GENERATE("36 GB", "80 GB");
  const Settings settings{{"model.blocks.0.count", "10"},
                          {"gpu.hbm_capacity", capacity},
                          {"system.gpus_per_node", "4"},
                          {"system.scale_up.domain", "4"}};
  const TrainingJob job = training_job(model, 24'576, 12, settings);
  TrainingSearch search{.system = load_system("h100-sxm", settings), .gpus = 12};
  if (GENERATE(false, true)) search.sharding = Sharding::fsdp;
  CAPTURE(model, capacity, search.sharding.has_value());

  const std::vector<double> expected = brute_force_steps(job, search);
  REQUIRE(expected.size() > 1);
  for (const int threads : {1, 2, 7}) {
    search.threads = threads;
    std::vector<double> steps;
    for (const TrainingPoint& point : trained(job, search).points) {
      steps.push_back(point.step.in(second));
      CHECK(point_at(job, point.layout, search.system).step == point.step);
    }
    CHECK(steps == expected);
  }
}

TEST_CASE("MLPerf's layout for Llama 3.1 405B on 512 H100s is within 10% of the best") {
  const ScenarioFile file = load_scenario_file("mlperf-405b-h100");
  const auto [job, used] = read_training_scenario(file.options(), file.settings);
  const double ratio = trained(job, used).points.front().step /
                       trained(job, {.system = used.system, .gpus = 512}).points.front().step;
  CHECK(ratio >= 1);
  CHECK(ratio <= 1.1);
}

TEST_CASE("pins that do not divide are refused with their numbers and a fix that works") {
  const auto [pins, reason] = GENERATE(table<TrainingSearch, std::string>({
      {{.gpus = 64, .tp = 3}, "--gpus: 64 does not divide by tp x cp x pp x dp = 3 x 1 x 1 x 1"},
      {{.gpus = 48, .tp = 3}, "--tp: 3 does not divide the heads"},
      {{.gpus = 48, .cp = 3}, "--cp: 2 x 3 does not divide the 4096 tokens"},
      {{.gpus = 64, .pp = 64}, "--pp: 64 stages are more than the layers"},
      {{.gpus = 64, .ep = 8}, "--ep: llama-2-7b has no experts"},
      {{.gpus = 64, .dp = 64, .micro_batch = 3}, "64 does not divide by dp x micro-batch = 64 x 3"},
      {{.gpus = 8, .pp = 1, .virtual_stages = 2}, "--virtual-stages: 2 is too many with --pp 1"},
      {{.gpus = 8, .virtual_stages = 99}, "--virtual-stages: no pipeline on 8 GPUs has 99 layers"},
      {{.gpus = 67}, "Nearest fix: use --gpus 64 "},
      {{.gpus = 1 << 20, .tp = 1 << 20, .cp = 1 << 20, .pp = 1 << 20, .dp = 1 << 20}, "is not"},
  }));
  const TrainingJob job = training_job("llama-2-7b", 4096, 64);
  TrainingSearch search = pins;
  search.system = load_system("h100-sxm");
  const std::string message = refusal([&] { return train(job, search); });
  REQUIRE_THAT(message, ContainsSubstring(reason));
  CHECK(trained(job, with_fix(search, message)).points.size() == 1);
}

TEST_CASE("a layout that does not fit gets its bytes and a fix that works") {
  const TrainingJob job = training_job("llama-2-70b", 4096, 64);
  const System h100 = load_system("h100-sxm");
  // 68.98 billion parameters of 18 bytes are 1,242 GB, and 4 GPUs have 342 GB.
  const auto [gpus, fix] = GENERATE(table<int, std::string>({{64, "use --tp"}, {4, "use --gpus"}}));
  const TrainingSearch search = pinned_to({.dp = gpus, .sharding = Sharding::none}, h100);
  const auto why = std::get<Infeasible>(train(job, search));
  CHECK_THAT(why.reason, ContainsSubstring("has 85.5: weights 138.0, gradients 275.9"));
  REQUIRE_THAT(why.fix, ContainsSubstring(fix));
  CHECK(fits(trained(job, with_fix(search, why.fix)).points.front().memory));
}

TEST_CASE("training at the edges of its ranges gives finite figures or a refusal") {
  const auto [gpus, seq_len, batch] = GENERATE(table<int, int, int>({{1, 1, 1},
                                                                     {1 << 20, 1, 1 << 24},
                                                                     {1 << 20, 1 << 26, 1 << 24},
                                                                     {720'720, 4096, 14'414'400}}));
  TrainingJob job = training_job(GENERATE("llama-3.2-1b", "gpt-oss-20b"), seq_len, batch);
  job.tokens = 1e20;
  for (const TrainingPoint& point : trained(job, {.system = roomy_h100(), .gpus = gpus}).points) {
    CHECK(std::isfinite(point.step.in(second)));
    CHECK(point.mfu > 0);
    CHECK(point.memory.activations > Bytes{});
  }
  job.global_batch = 0;
  CHECK_THAT(refusal([&] { return train(job, {.system = roomy_h100(), .gpus = 1}); }),
             ContainsSubstring("global_batch"));
}

TEST_CASE("a table's row is bent to run, and says how") {
  const CaseTable rows{
      .name = "runs",
      .columns = {"system", "model", "gpus", "seq_len", "global_batch", "micro_batch", "flags"},
      .rows = {{.cells = {"h100-sxm", "llama-3.2-1b", "1", "2048", "6", "6", ""}},
               {.cells = {"h100-sxm", "llama-3.2-1b", "1", "2048", "6", "16", "cpu_offload"}}}};
  const std::vector<Prediction> answers = predict(rows);
  CHECK(answers[1].forecasts.at(0).predicted == answers[0].forecasts.at(0).predicted);
  CHECK(std::ranges::count(answers[1].caveats, "micro_batch is taken as 6") == 1);
  CHECK_THAT(answers[1].caveats.at(0), ContainsSubstring("cpu_offload"));
}

}  // namespace llmsim::test
