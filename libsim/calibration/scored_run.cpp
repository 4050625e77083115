#include "calibration/scored_run.hpp"

#include <fmt/format.h>

#include "economics/ownership.hpp"
#include "llmsim/training.hpp"
#include "options/scenario_file.hpp"
#include "options/training_options.hpp"
#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"

namespace llmsim {

ScoredRun score_run(const Field& run, const std::filesystem::path& folder,
                    const Settings& settings) {
  run.expect_keys(
      {"scenario", "case_ids", "samples", "eval_time", "scaling_factor", "tflop_per_sample"});
  const ScenarioFile file = load_scenario_file(run["scenario"], folder, settings);
  const TrainingScenario scenario = read_training_scenario(file.options(), file.settings);
  const auto& [job, search] = scenario;
  const double steps = run["samples"].number({1, 1e15}) / job.global_batch;
  const Time evaluation = run["eval_time"].quantity<Time>({0, year.base_units()});
  const double factor = run["scaling_factor"].number({0.1, 10});

  const Outcome<Training> outcome = train(job, search);
  if (const auto* infeasible = std::get_if<Infeasible>(&outcome))
    return {.working = fmt::format("{} does not fit: {}", file.title, infeasible->reason)};
  const Time step = std::get<Training>(outcome).points.front().step;
  const Time score = (steps * step + evaluation) * factor;
  ScoredRun scored{.score = score,
                   .working = fmt::format(
                       "{}: ({:.0f} steps x {:.4g} s + {:.0f} s) x {:.4g} = {:.1f} min", file.title,
                       steps, step.in(second), evaluation.in(second), factor, score.in(minute))};
  if (const auto sample = number_at(run, "tflop_per_sample", {1e-9, 1e12})) {
    scored.rate = *sample * teraflop * job.global_batch / search.gpus / step;
    scored.rate_working =
        fmt::format("{}: {:g} TFLOP x {} samples / {} GPUs / {:.4g} s", file.title, *sample,
                    job.global_batch, search.gpus, step.in(second));
  }
  if (const auto fleet = fleet_cost(search.system, search.gpus)) scored.cost = *fleet * score;
  return scored;
}

std::set<std::string> studied_cases() {
  std::set<std::string> cases;
  for (const std::string& name : study_names()) {
    const YamlNode document = flatten(load_layers(Shelf::studies, name));
    const std::optional<Field> runs = Field(document, "").find("runs");
    if (!runs) continue;
    for (const YamlNode& run : runs->node().children) {
      for (const Field& id : (*runs)[run.key]["case_ids"].items()) cases.insert(id.text());
    }
  }
  return cases;
}

}  // namespace llmsim
