#include "studies/study_sides.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "options/scenario_file.hpp"
#include "studies/mixture.hpp"
#include "studies/side.hpp"
#include "studies/software_shares.hpp"
#include "yaml/lookup.hpp"
#include "yaml/references.hpp"
#include "yaml/writer.hpp"

namespace llmsim {

bool NamedScenario::trains() const {
  return load_scenario_file(reference, changes, folder, {}).trains();
}

NamedScenario named_scenario(const Field& field, const std::filesystem::path& folder) {
  if (field.node().kind != YamlNode::Kind::map) return {.reference = field, .folder = folder};
  NamedScenario named{.reference = field["extends"], .changes = field.node(), .folder = folder};
  named.changes.erase("extends");
  return named;
}

StudySides::Question StudySides::question(const NamedScenario& named, bool projected) {
  const bool trains = named.trains();
  Settings later = settings_;
  if (both_kinds_)
    std::erase_if(later, [&](const Setting& each) { return is_for_other_kind(each, trains); });
  if (projected && projection_)
    later.push_back({trains ? "scenario.framework" : "scenario.engine", yaml_string(*projection_)});
  const ScenarioFile file = load_scenario_file(named.reference, named.changes, named.folder, later);
  for (const Assumption& assumption : file.assumptions) {
    const auto same = [&](const Assumption& known) {
      return known.path == assumption.path && known.value == assumption.value;
    };
    if (std::ranges::none_of(assumptions_, same)) assumptions_.push_back(assumption);
  }

  const std::string name = named.reference.text();
  Question question{.named = {.scenario = anchored(Shelf::scenarios, name, named.folder),
                              .title = file.title,
                              .settings = as_settings(named.changes, named.folder)},
                    .scenario = spelt_out(read_scenario(file))};
  std::ranges::copy(later, std::back_inserter(question.named.settings));
  question.key = question.named.scenario;
  for (const Setting& each : question.named.settings)
    question.key += "\n" + each.path + "=" + each.value;
  return question;
}

StudySide StudySides::side(const NamedScenario& named, bool projected, Per per,
                           const Progress& progress) {
  auto [key, result, scenario] = question(named, projected);
  if (!sides_.contains(key)) sides_[key] = whole_side(scenario, per, progress);
  const Side& found = sides_.at(key);
  result.side = found.throughput ? side_of(found.best, scenario, per) : found;
  return result;
}

std::vector<SoftwareShare> StudySides::distance(const NamedScenario& named,
                                                const Progress& progress) {
  const Question measured = question(named, false);
  const Scenario projected = question(named, true).scenario;
  if (!distances_.contains(measured.key) && projection_alone_differs(measured.scenario, projected))
    distances_[measured.key] = software_shares(measured.scenario, projected, {}, progress);
  return distances_[measured.key];
}

}  // namespace llmsim
