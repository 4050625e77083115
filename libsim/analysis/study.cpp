#include "llmsim/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

#include "analysis/compared_row.hpp"
#include "analysis/mixture.hpp"
#include "analysis/scored_run.hpp"
#include "economics/ownership.hpp"
#include "search/parallel.hpp"
#include "specs/keywords.hpp"
#include "specs/lookup.hpp"
#include "specs/scenario_file.hpp"

namespace llmsim {
namespace {

enum class Measure : std::uint8_t { speedup, speedup_per_dollar, minutes, tflops };
constexpr auto measure_names =
    std::to_array<std::string_view>({"speedup", "speedup_per_dollar", "minutes", "tflops"});

struct PricedRun : ScoredRun {
  bool price_estimated = false;
};

using ScoredRuns = std::map<std::string, PricedRun, std::less<>>;

/// The folder of the last file that gives the value under these keys, where its paths start.
std::filesystem::path folder_giving(const std::vector<Layer>& layers,
                                    std::initializer_list<std::string_view> keys) {
  std::filesystem::path folder;
  for (const Layer& layer : layers) {
    const Node* node = &layer.document;
    for (const std::string_view key : keys) node = node == nullptr ? nullptr : node->find(key);
    if (node != nullptr) folder = layer.folder;
  }
  return folder;
}

PricedRun priced_run(const Field& run, const std::filesystem::path& folder,
                     const Settings& settings) {
  return {score_run(run, folder, settings),
          price_is_estimated(
              system_of(read_scenario(load_scenario_file(run["scenario"], folder, settings))))};
}

const PricedRun& run_named(const Field& name, const ScoredRuns& runs) {
  if (runs.empty()) name.refuse("names a run, but the file has no runs");
  std::vector<std::string_view> names;
  for (const auto& [key, run] : runs) names.emplace_back(key);
  return runs.find(names[name.choice(names)])->second;
}

void measure_run(StudyRow& row, const Field& field, const ScoredRuns& runs) {
  if (const auto per = field.find("per"))
    per->refuse("is for rows that compare scenarios; use measure: speedup_per_dollar");
  const auto measure = static_cast<Measure>(field["measure"].choice(measure_names));
  const PricedRun& run = run_named(field["of"], runs);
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
  const PricedRun& baseline = run_named(field["over"], runs);
  row.unit = "x";
  if (measure == Measure::speedup || !run.score || !baseline.score) {
    row.working += "; " + baseline.working;
    if (run.score && baseline.score) row.simulated = *baseline.score / *run.score;
  } else if (run.cost > Money{} && baseline.cost) {
    row.simulated = *baseline.cost / run.cost.value_or(Money{});
    row.working = fmt::format("${:.0f} against ${:.0f} for the scored time",
                              run.cost.value_or(Money{}).in(dollar), baseline.cost->in(dollar));
    if (run.price_estimated || baseline.price_estimated)
      row.working += "; a purchase price is an estimate";
  } else {
    row.working = "a side has no price";
  }
}

}  // namespace

Study study(const std::string& name_or_path, const Settings& settings, const Progress& progress) {
  const std::vector<Layer> layers = load_layers(Shelf::studies, name_or_path);
  const Node document = flatten(layers);
  const Field file(document, "");
  file.expect_keys({"name", "title", "notes", "runs", "rows"});
  Study result{.name = file["name"].text(), .title = file["title"].text()};
  if (const auto notes = file.find("notes")) {
    for (const Field& note : notes->items()) result.notes.push_back(note.text());
  }

  ScoredRuns runs;
  if (const auto listed = file.find("runs")) {
    for (const Node& run : listed->node().children)
      runs[run.key] = priced_run((*listed)[run.key],
                                 folder_giving(layers, {"runs", run.key, "scenario"}), settings);
  }
  const std::vector<Field> rows = file["rows"].items();
  for (const Field& field : rows) {
    field.expect_keys(
        {"id", "title", "published", "published_under", "measure", "per", "of", "over"});
    const std::optional<double> limit = number_at(field, "published_under", any_finite);
    if (limit && field.find("published"))
      field["published_under"].refuse("cannot go with published; give one of them");
    if (std::ranges::count(result.rows, field["id"].text(), &StudyRow::id) > 0)
      field["id"].refuse("is that of an earlier row; each needs its own");
    StudyRow row{.id = field["id"].text(),
                 .title = field["title"].text(),
                 .published = limit ? limit : number_at(field, "published", any_finite),
                 .published_is_limit = limit.has_value()};
    if (field.find("measure")) {
      measure_run(row, field, runs);
    } else {
      const double done =
          static_cast<double>(result.rows.size()) / static_cast<double>(rows.size());
      compare_row(row, field, folder_giving(layers, {"rows"}), settings, result.assumptions,
                  stretch_of(progress, done, done));
    }
    result.rows.push_back(std::move(row));
  }
  return result;
}

}  // namespace llmsim
