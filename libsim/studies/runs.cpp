#include "studies/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/text.hpp"
#include "economics/ownership.hpp"
#include "options/scenario_file.hpp"
#include "options/training_options.hpp"
#include "yaml/keywords.hpp"

namespace llmsim {
namespace {

enum class Measure : std::uint8_t { speedup, speedup_per_dollar, minutes, tflops };
constexpr auto measure_names =
    std::to_array<std::string_view>({"speedup", "speedup_per_dollar", "minutes", "tflops"});

const StudyRun& run_named(const Field& name, const StudyRuns& runs) {
  if (runs.empty()) name.refuse("names a run, but the file has no runs");
  std::vector<std::string_view> names;
  for (const auto& [key, run] : runs) names.emplace_back(key);
  return runs.find(names[name.choice(names)])->second;
}

/// The Shapley factors of the throughput, and then what the logs add to it.
std::vector<SpeedupFactor> split_speedup(double speedup, const TrainingScenario& of,
                                         const TrainingScenario& over) {
  std::vector<SpeedupFactor> factors;
  for (auto [cause, factor] : compare(over, of).shares) {
    // `compare` is for one GPU, and counts their number among the limits.
    if (cause == Cause::limits) factor *= 1.0 * of.search.gpus / over.search.gpus;
    if (factor != 1) factors.push_back({to_string(cause), factor});
    speedup /= factor;
  }
  factors.push_back({"samples", speedup});
  return factors;
}

std::string inputs_of(const StudyRun& run) {
  return fmt::format("{} samples in batches of {}", run.entry["samples"].text(),
                     run.scenario.job.global_batch);
}

/// The speed-up at each value of the assumptions that the baseline sweeps.
std::string swept_speedups(const StudyRun& run, const StudyRun& baseline) {
  std::string text;
  for (const Assumption& assumption : baseline.assumptions) {
    for (const std::string& value : assumption.sweep) {
      const auto score = [&](const StudyRun& side) {
        Settings settings = side.settings;
        settings.push_back({assumption.path, value});
        return score_run(side.entry, side.folder, settings).score;
      };
      const std::optional<Time> of = score(run);
      const std::optional<Time> over = score(baseline);
      text += value == assumption.sweep.front() ? fmt::format(". {}: ", assumption.title) : ", ";
      text += of && over ? fmt::format("{} gives {:.2f}x", value, *over / *of)
                         : value + " does not fit";
    }
  }
  return text;
}

}  // namespace

StudyRun read_run(const Field& entry, const std::filesystem::path& folder,
                  const Settings& settings) {
  const ScoredRun scored = score_run(entry, folder, settings);
  const ScenarioFile file = load_scenario_file(entry["scenario"], folder, settings);
  return {scored,
          entry,
          folder,
          settings,
          read_training_scenario(file.options(), file.settings),
          file.assumptions};
}

bool is_listed_run(const Field& entry, const std::filesystem::path& folder) {
  const ScenarioFile file = load_scenario_file(entry["scenario"], folder, {});
  return file.trains() && !file.options().find("seq_len");
}

Settings for_listed_runs(Settings settings) {
  constexpr auto unused = std::to_array<std::string_view>(
      {"scenario.tp", "scenario.cp", "scenario.pp", "scenario.ep", "scenario.virtual_stages",
       "scenario.recompute", "scenario.seq_len", "scenario.task", "scenario.flash_attention",
       "scenario.model"});
  std::erase_if(settings, [&](const Setting& setting) {
    const std::string path = folded(setting.path);
    return lower_case(setting.path).starts_with("model.") ||
           std::ranges::any_of(unused, [&](std::string_view key) { return folded(key) == path; });
  });
  return settings;
}

void measure_run(StudyRow& row, const Field& field, const StudyRuns& runs) {
  if (const auto per = field.find("per"))
    per->refuse("is for rows that compare scenarios; use measure: speedup_per_dollar");
  const auto measure = static_cast<Measure>(field["measure"].choice(measure_names));
  const bool splits = flag_at(field, "split").value_or(false);
  const StudyRun& run = run_named(field["of"], runs);
  row.working = run.working;
  if (measure == Measure::minutes) {
    row.unit = "min";
    if (run.score) row.simulated = run.score->in(minute);
    return;
  }
  if (measure == Measure::tflops) {
    row.unit = "TFLOP/s";
    if (run.score && !run.rate) field["of"].refuse("this run has no tflop_per_sample");
    if (!run.rate) return;
    row.simulated = run.rate->in(teraflop / second);
    row.working = run.rate_working;
    return;
  }
  const StudyRun& baseline = run_named(field["over"], runs);
  row.unit = "x";
  if (measure == Measure::speedup || !run.score || !baseline.score) {
    row.working += "; " + baseline.working;
    if (!run.score || !baseline.score) return;
    row.simulated = *baseline.score / *run.score;
    if (!splits) return;
    row.factors = split_speedup(*row.simulated, run.scenario, baseline.scenario);
    row.working +=
        fmt::format(". The inputs are {}, against {}", inputs_of(run), inputs_of(baseline)) +
        swept_speedups(run, baseline);
  } else if (run.cost > Money{} && baseline.cost) {
    row.simulated = *baseline.cost / run.cost.value_or(Money{});
    row.working = fmt::format("${:.0f} against ${:.0f} for the scored time",
                              run.cost.value_or(Money{}).in(dollar), baseline.cost->in(dollar));
    if (price_is_estimated(run.scenario.search.system) ||
        price_is_estimated(baseline.scenario.search.system))
      row.working += "; a purchase price is an estimate";
  } else {
    row.working = "a side has no price";
  }
}

}  // namespace llmsim
