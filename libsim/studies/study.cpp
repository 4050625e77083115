#include "llmsim/study.hpp"

#include <algorithm>
#include <set>
#include <variant>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "engines/projection.hpp"
#include "studies/claims.hpp"
#include "studies/runs.hpp"
#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"
#include "yaml/references.hpp"

namespace llmsim {
namespace {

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

/// A row that is already scored, or a claim that is yet to be searched.
using Entry = std::variant<StudyRow, Claim>;

constexpr const char* measured_suffix = "-measured";

StudyRow read_heading(const Field& field) {
  field.expect_keys({"id", "title", "published", "published_under", "cause", "measure", "split",
                     "per", "of", "over"});
  if (field.find("split") && folded(text_at(field, "measure").value_or("")) != "speedup")
    field["split"].refuse("needs measure: speedup");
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

/// Their scenarios' assumptions join the study's.
StudyRuns read_runs(const Field& file, const std::vector<Layer>& layers, const Settings& settings,
                    Study& result) {
  StudyRuns runs;
  const std::optional<Field> listed = file.find("runs");
  if (!listed) return runs;
  const auto folder_of = [&](const YamlNode& entry) {
    return folder_giving(layers, {"runs", entry.key, "scenario"});
  };
  const auto lists = [&](const YamlNode& entry) {
    return is_listed_run((*listed)[entry.key], folder_of(entry));
  };
  const bool mixed = !std::ranges::all_of(listed->node().children, lists);
  for (const YamlNode& entry : listed->node().children) {
    const StudyRun run = read_run((*listed)[entry.key], folder_of(entry),
                                  mixed && lists(entry) ? for_listed_runs(settings) : settings);
    for (const Assumption& each : run.assumptions) {
      if (std::ranges::count(result.assumptions, each) == 0) result.assumptions.push_back(each);
    }
    runs.emplace(entry.key, run);
  }
  return runs;
}

std::vector<Entry> read_entries(const Field& file, const std::vector<Layer>& layers,
                                const StudyRuns& runs) {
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
  const std::vector<Entry> entries =
      read_entries(file, layers, read_runs(file, layers, settings, result));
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
