#include "studies.hpp"

#include <algorithm>
#include <cmath>

#include "arguments.hpp"
#include "base/names.hpp"
#include "figures.hpp"
#include "options/options.hpp"
#include "results.hpp"
#include "studies/mixture.hpp"
#include "studies/side.hpp"
#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"
#include "yaml/references.hpp"

namespace llmsim::bindings {
namespace {

using py::literals::operator""_a;

py::str per_name(Per per) { return to_python(per_names.at(static_cast<std::size_t>(per))); }

py::dict side_dict(const Side& side) {
  py::dict dict("point"_a = py::none(), "infeasible"_a = py::none());
  dict[side.throughput ? "point" : "infeasible"] =
      std::visit([](const auto& best) { return to_python(best); }, side.best);
  dict["throughput"] = or_none(side.throughput, number);
  dict["best_tok_s_per_user"] = or_none(side.best_tok_s_per_user, number);
  dict["price_estimated"] = side.price_estimated;
  dict["max_ttft_ms"] = or_none(side.max_ttft, ms);
  return dict;
}

py::dict named_side_dict(const StudySide& named) {
  py::dict dict = side_dict(named.side);
  dict["scenario"] = to_python(named.scenario);
  dict["title"] = to_python(named.title);
  py::list settings;
  for (const Setting& each : named.settings)
    settings.append(to_python(each.path + "=" + each.value));
  dict["settings"] = py::tuple(settings);
  return dict;
}

py::list assumption_dicts(const std::vector<Assumption>& assumptions) {
  py::list list;
  for (const Assumption& each : assumptions) {
    list.append(py::dict("path"_a = to_python(each.path), "title"_a = to_python(each.title),
                         "value"_a = to_python(each.value), "source"_a = to_python(each.source),
                         "sweep"_a = py::tuple(list_of(each.sweep))));
  }
  return list;
}

py::dict study_row_dict(const StudyRow& row) {
  py::dict dict("id"_a = to_python(row.id), "title"_a = to_python(row.title), "unit"_a = row.unit);
  dict["published"] = or_none(row.published, number);
  dict["published_is_limit"] = row.published_is_limit;
  dict["simulated"] = or_none(row.simulated, number);
  dict["working"] = to_python(row.working);
  dict["per"] = row.of ? py::object(per_name(row.per)) : py::none();
  dict["of"] = or_none(row.of, named_side_dict);
  dict["over"] = or_none(row.over, named_side_dict);
  dict["claim"] = to_python(row.claim);
  dict["projected"] = row.projected;
  dict["cause"] = to_python(row.cause);
  dict["table"] = to_python(row.table);
  py::list distance;
  for (const DistanceCause& each : row.distance) {
    distance.append(py::dict("cause"_a = each.cause, "factor"_a = each.factor,
                             "of_factor"_a = each.of_factor, "over_factor"_a = each.over_factor));
  }
  dict["distance"] = distance;
  return dict;
}

py::dict run_study(const py::str& name, const py::list& pairs, const py::object& report) {
  const std::string reference = anchored(Shelf::studies, bytes_of(name), ".");
  const Settings settings = read_settings(pairs);
  const Progress progress = read_progress(report);
  const Study result = without_gil([&] { return study(reference, settings, progress); });
  py::list rows;
  for (const StudyRow& row : result.rows) rows.append(study_row_dict(row));
  return py::dict("name"_a = to_python(result.name), "title"_a = to_python(result.title),
                  "rows"_a = rows, "assumptions"_a = assumption_dicts(result.assumptions),
                  "notes"_a = py::tuple(list_of(result.notes)),
                  "ladder"_a = py::tuple(list_of(result.ladder)));
}

CompareOptions read_compare_options(const Field& options) {
  CompareOptions read{.per = per_at(options), .threads = count_at(options, "threads")};
  if (const auto order = options.find("order")) {
    for (const Field& cause : order->items())
      read.order.push_back(static_cast<Cause>(cause.choice(cause_names)));
  }
  return read;
}

/// The keyword `a_model`, say, is the fetched config of a Hub id in the file of side `a`.
ScenarioFile load_side(const Field& flags, const std::string& side, const Settings& settings) {
  ScenarioFile file = load_scenario_file(flags[side].text(), settings);
  for (const char* key : {"model", "draft_model"}) {
    if (const auto path = text_at(flags, side + "_" + key)) file.keywords.child(key).text = *path;
  }
  return file;
}

py::dict run_compare(const py::dict& keywords, const py::list& pairs, const py::object& report) {
  const YamlNode node = read_keywords(keywords);
  const Field flags = as_flags(node);
  const Settings settings = read_settings(pairs);
  const CompareOptions options = read_compare_options(flags);
  const ScenarioFile a = load_side(flags, "a", settings);
  const ScenarioFile b = load_side(flags, "b", settings);
  const Progress progress = read_progress(report);
  const Comparison found =
      without_gil([&] { return compare(read_scenario(a), read_scenario(b), options, progress); });

  py::dict factors;
  py::dict shares;
  const double whole = std::log(found.ratio.value_or(1));
  for (const CauseShare& share : found.shares) {
    const py::str cause = to_python(to_string(share.cause));
    factors[cause] = share.factor;
    if (whole != 0) shares[cause] = std::log(share.factor) / whole;
  }
  py::list waterfall;
  for (const WaterfallStep& step : found.waterfall) {
    py::list causes;
    for (const Cause cause : step.causes) causes.append(to_string(cause));
    waterfall.append(py::dict("causes"_a = py::tuple(causes), "factor"_a = step.factor,
                              "side"_a = side_dict(step.side)));
  }
  std::vector<Assumption> assumptions = a.assumptions;
  for (const Assumption& each : b.assumptions) {
    if (std::ranges::count(assumptions, each) == 0) assumptions.push_back(each);
  }
  py::dict answer("trains"_a = a.trains(), "per"_a = per_name(options.per),
                  "ratio"_a = or_none(found.ratio, number), "factors"_a = factors,
                  "shares"_a = shares, "waterfall"_a = waterfall);
  answer["a"] = named_side_dict({flags["a"].text(), a.title, found.a, settings});
  answer["b"] = named_side_dict({flags["b"].text(), b.title, found.b, settings});
  py::dict software;
  for (const SoftwareShare& share : found.software_shares)
    software[to_python(share.cause)] = share.factor;
  answer["software_factors"] = software;
  answer["mixtures"] = found.mixtures;
  answer["infeasible_mixtures"] = found.infeasible_mixtures;
  answer["assumptions"] = assumption_dicts(assumptions);
  return answer;
}

py::dict run_side(const py::dict& keywords, const py::list& pairs) {
  const YamlNode node = read_keywords(keywords);
  const Field flags = as_flags(node);
  const Settings settings = read_settings(pairs);
  const ScenarioFile file = load_scenario_file(flags["scenario"].text(), settings);
  const Per per = per_at(flags);
  const Side side =
      without_gil([&] { return whole_side(spelt_out(read_scenario(file)), per, {}); });
  return named_side_dict({flags["scenario"].text(), file.title, side, settings});
}

py::dict run_scenario(const py::dict& keywords, const py::list& pairs) {
  const ScenarioFile file = read_question(keywords, pairs);
  py::dict merged;
  for (const YamlNode& node : file.keywords.children) {
    py::list items;
    for (const YamlNode& item : node.children) items.append(to_python(item.text));
    if (node.kind == YamlNode::Kind::list) merged[to_python(node.key)] = items;
    if (node.kind == YamlNode::Kind::scalar) merged[to_python(node.key)] = to_python(node.text);
  }
  py::list settings;
  for (const Setting& setting : file.settings)
    settings.append(py::make_tuple(to_python(setting.path), to_python(setting.value)));
  py::list folders;
  if (keywords.contains("scenario")) {
    for (const Layer& layer : load_layers(
             Shelf::scenarios, anchored(Shelf::scenarios, bytes_of(keywords["scenario"]), ".")))
      folders.append(to_python(layer.folder.string()));
  }
  return py::dict("title"_a = to_python(file.title), "trains"_a = file.trains(),
                  "keywords"_a = merged, "settings"_a = settings, "folders"_a = folders,
                  "assumptions"_a = assumption_dicts(file.assumptions));
}

py::bytes run_scenario_text(const py::dict& keywords, const py::list& pairs,
                            const py::str& folder) {
  return scenario_text(read_question(keywords, pairs), bytes_of(folder));
}

}  // namespace

void define_study_functions(py::module_& module) {
  module.def("study", run_study, "name"_a, "settings"_a, "progress"_a);
  module.def("compare", run_compare, "keywords"_a, "settings"_a, "progress"_a);
  module.def("side", run_side, "keywords"_a, "settings"_a);
  module.def("scenario", run_scenario, "keywords"_a, "settings"_a);
  module.def("scenario_text", run_scenario_text, "keywords"_a, "settings"_a, "folder"_a);
}

}  // namespace llmsim::bindings
