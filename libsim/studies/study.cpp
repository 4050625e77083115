#include "llmsim/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <variant>

#include "base/parallel.hpp"
#include "calibration/scored_run.hpp"
#include "economics/ownership.hpp"
#include "engines/projection.hpp"
#include "options/scenario_file.hpp"
#include "studies/claims.hpp"
#include "studies/mixture.hpp"
#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"
#include "yaml/references.hpp"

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
    const YamlNode* node = &layer.document;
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

/// A row that is already scored, or a claim that is yet to be searched.
using Entry = std::variant<StudyRow, Claim>;

constexpr const char* measured_suffix = "-measured";

StudyRow read_heading(const Field& field) {
  field.expect_keys(
      {"id", "title", "published", "published_under", "cause", "measure", "per", "of", "over"});
  const std::optional<double> limit = number_at(field, "published_under", any_finite);
  if (limit && field.find("published"))
    field["published_under"].refuse("cannot go with published; give one of them");
  return {.id = field["id"].text(),
          .title = field["title"].text(),
          .published = limit ? limit : number_at(field, "published", any_finite),
          .published_is_limit = limit.has_value(),
          .cause = text_at(field, "cause").value_or("")};
}

std::vector<Field> items_at(const Field& file, std::string_view key) {
  const std::optional<Field> list = file.find(key);
  return list ? list->items() : std::vector<Field>{};
}

std::vector<Entry> read_entries(const Field& file, const std::vector<Layer>& layers,
                                const Settings& settings) {
  ScoredRuns runs;
  if (const auto listed = file.find("runs")) {
    for (const YamlNode& run : listed->node().children)
      runs[run.key] = priced_run((*listed)[run.key],
                                 folder_giving(layers, {"runs", run.key, "scenario"}), settings);
  }
  std::vector<Entry> entries;
  std::set<std::string> ids;
  const auto name = [&](StudyRow& row, const Field& field) {
    row.claim = row.id;
    const bool twin_is_new =
        !file.find("projection") || ids.insert(row.id + measured_suffix).second;
    if (!ids.insert(row.id).second || !twin_is_new)
      field["id"].refuse("is that of an earlier row; each needs its own");
  };
  for (const Field& field : file.find("tables") ? items_at(file, "rows") : file["rows"].items()) {
    StudyRow row = read_heading(field);
    name(row, field);
    if (field.find("measure")) {
      measure_run(row, field, runs);
      entries.emplace_back(std::move(row));
    } else {
      entries.emplace_back(read_claim(std::move(row), field, folder_giving(layers, {"rows"})));
    }
  }
  for (const Field& table : items_at(file, "tables")) {
    for (Claim& claim : read_table_claims(table, folder_giving(layers, {"tables"}))) {
      name(claim.row, table);
      entries.emplace_back(std::move(claim));
    }
  }
  return entries;
}

/// The engine of the file's projection, whose constants become the study's first assumptions.
std::optional<std::string> read_projected_engine(const Field& file,
                                                 const std::vector<Layer>& layers,
                                                 const Settings& settings, Study& result) {
  const std::optional<Field> projection = file.find("projection");
  if (!projection) return std::nullopt;
  projection->expect_keys({"engine", "sweep"});
  std::string name = anchored(Shelf::engines, (*projection)["engine"].text(),
                              folder_giving(layers, {"projection", "engine"}));
  Settings own = settings;
  std::erase_if(own, [](const Setting& each) { return !each.path.starts_with("engine."); });
  const Engine engine = load_engine(name, own);
  if (engine.projected.empty())
    (*projection)["engine"].refuse("must be a projection: roofline, or a file that extends it");

  result.assumptions = roofline_constants(engine);
  const std::optional<Field> sweeps = projection->find("sweep");
  if (!sweeps) return name;
  std::vector<std::string_view> constants;
  constants.reserve(result.assumptions.size());
  for (const Assumption& constant : result.assumptions) constants.emplace_back(constant.title);
  sweeps->expect_keys(constants);
  for (Assumption& constant : result.assumptions) {
    for (const Field& value : items_at(*sweeps, constant.title))
      constant.sweep.push_back(value.text());
  }
  return name;
}

std::vector<std::string> read_ladder(const Field& file, const std::vector<Entry>& entries) {
  std::vector<std::string_view> claims;
  for (const Entry& entry : entries) {
    if (const auto* claim = std::get_if<Claim>(&entry)) claims.emplace_back(claim->row.id);
  }
  std::vector<std::string> ladder;
  for (const Field& rung : items_at(file, "ladder")) {
    if (claims.empty()) rung.refuse("names a row, but no row compares two scenarios");
    ladder.emplace_back(claims[rung.choice(claims)]);
  }
  return ladder;
}

bool has_both_kinds(const std::vector<Entry>& entries) {
  std::set<bool> kinds;
  for (const Entry& entry : entries) {
    if (const auto* claim = std::get_if<Claim>(&entry)) kinds.insert(claim->of.trains());
  }
  return kinds.size() > 1;
}

void add_both_ways(Study& result, const Claim& claim, StudySides& sides, const Progress& progress) {
  StudyRow projected = simulate_claim(claim, true, sides, progress);
  StudyRow measured = simulate_claim(claim, false, sides, progress);
  measured.id += measured_suffix;
  if (std::ranges::count(result.ladder, claim.row.id) > 0 && projected.simulated &&
      measured.simulated) {
    projected.distance = distance_of(claim, sides, progress);
  }
  result.rows.push_back(std::move(projected));
  result.rows.push_back(std::move(measured));
}

}  // namespace

Study study(const std::string& name_or_path, const Settings& settings, const Progress& progress) {
  const std::vector<Layer> layers = load_layers(Shelf::studies, name_or_path);
  const YamlNode document = flatten(layers);
  const Field file(document, "");
  file.expect_keys({"name", "title", "notes", "projection", "ladder", "runs", "rows", "tables"});
  Study result{.name = file["name"].text(), .title = file["title"].text()};
  for (const Field& note : items_at(file, "notes")) result.notes.push_back(note.text());
  const std::optional<std::string> projection =
      read_projected_engine(file, layers, settings, result);
  const std::vector<Entry> entries = read_entries(file, layers, settings);
  result.ladder = read_ladder(file, entries);

  StudySides sides(settings, projection, has_both_kinds(entries));
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const double done = static_cast<double>(i) / static_cast<double>(entries.size());
    const Progress waiting = stretch_of(progress, done, done);
    const auto* claim = std::get_if<Claim>(&entries[i]);
    if (claim == nullptr) {
      result.rows.push_back(std::get<StudyRow>(entries[i]));
    } else if (projection) {
      add_both_ways(result, *claim, sides, waiting);
    } else {
      result.rows.push_back(simulate_claim(*claim, false, sides, waiting));
    }
  }
  std::ranges::copy(sides.assumptions(), std::back_inserter(result.assumptions));
  return result;
}

}  // namespace llmsim
