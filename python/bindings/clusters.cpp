#include "clusters.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "arguments.hpp"
#include "base/text.hpp"
#include "calibration/forecast.hpp"
#include "cases.hpp"
#include "cluster/runs_file.hpp"
#include "figures.hpp"
#include "options/options.hpp"
#include "results.hpp"
#include "specs/file_texts.hpp"
#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"
#include "yaml/references.hpp"
#include "yaml/settings.hpp"

namespace llmsim::bindings {
namespace {

using py::literals::operator""_a;

/// A scale-up domain, unless the keywords say otherwise.
int cluster_gpus(const Field& options, const System& system) {
  return count_at(options, "gpus").value_or(system.scale_up.domain);
}

py::dict run_cluster_expect(const py::dict& keywords, const py::list& pairs) {
  const ScenarioFile question = read_question(keywords, pairs);
  const Field options = as_flags(question.keywords);
  const System system = read_system(options["system"], options, question.settings);
  const int gpus = cluster_gpus(options, system);
  py::list rows;
  for (const Expectation& each : without_gil([&] { return cluster_expect(system, gpus); })) {
    rows.append(py::dict("metric"_a = each.metric, "part"_a = text_or_none(each.part),
                         "expected"_a = or_none(each.value, number),
                         "ceiling"_a = or_none(each.ceiling, number),
                         "method"_a = to_python(each.method)));
  }
  return py::dict("system"_a = to_python(system.name), "gpus"_a = gpus, "rows"_a = rows);
}

py::list part_dicts(const std::vector<PartScore>& parts) {
  py::list list;
  for (const PartScore& part : parts) {
    list.append(py::dict("name"_a = part.name, "weight"_a = part.weight,
                         "ratio"_a = or_none(part.ratio, number),
                         "score"_a = or_none(part.score, number), "readings"_a = part.readings));
  }
  return list;
}

py::dict scorecard_dict(const Scorecard& card) {
  py::list penalties;
  for (const Penalty& penalty : card.penalties) {
    penalties.append(py::dict("profile"_a = penalty.profile, "factor"_a = penalty.factor,
                              "healthy_usd_per_m_tokens"_a = or_none(penalty.healthy, usd),
                              "actual_usd_per_m_tokens"_a = or_none(penalty.actual, usd)));
  }
  py::dict shortfalls;
  for (const Setting& setting : card.shortfalls)
    shortfalls[to_python(setting.path)] = to_python(setting.value);
  py::dict dict("score"_a = card.score, "grade"_a = card.grade);
  dict["axis_score"] = or_none(card.axis_score, number);
  dict["profile_score"] = or_none(card.profile_score, number);
  dict["axes"] = part_dicts(card.axes);
  dict["profiles"] = part_dicts(card.profiles);
  dict["variation"] = or_none(card.variation, number);
  dict["weak_axis"] = text_or_none(card.weak_axis);
  dict["penalties"] = penalties;
  dict["rejected_runs"] = card.rejected_runs;
  dict["rejected_readings"] = card.rejected_readings;
  dict["warnings"] = py::tuple(list_of(card.warnings));
  dict["shortfalls"] = shortfalls;
  dict["price_estimated"] = card.price_estimated;
  return dict;
}

RunsFile read_runs_files(const py::list& paths) {
  RunsFile files;
  for (const py::handle path : paths) read_runs_file(bytes_of(path), files);
  return files;
}

py::dict run_cluster_runs(const py::list& paths) {
  const RunsFile files = read_runs_files(paths);
  py::dict labels;
  for (const YamlNode& label : files.labels.children)
    labels[to_python(label.key)] = py::make_tuple(to_python(label.text), to_python(label.origin));
  py::list runs;
  for (const ClusterRun& run : files.runs) {
    py::dict figures("ecc_errors_per_hour"_a = run.ecc_errors_per_hour);
    for (const auto& [metric, value] : run.figures) figures[to_python(metric)] = value;
    runs.append(figures);
  }
  return py::dict("labels"_a = labels, "runs"_a = runs);
}

/// Flags override what the files of runs say of the cluster.
py::dict run_cluster_score(const py::list& run_files, const py::list& tables,
                           const py::dict& keywords, const py::list& pairs) {
  RunsFile files = read_runs_files(run_files);
  overlay(files.labels, read_keywords(keywords));
  const Field options = as_flags(files.labels);
  const System system = read_system(options["system"], options, read_settings(pairs));
  const int gpus = cluster_gpus(options, system);
  ClusterResults results{.runs = files.runs,
                         .tables = read_tables(tables),
                         .options = read_case_options(options, pairs)};
  results.options.defaults.erase("system");

  py::dict answer =
      scorecard_dict(without_gil([&] { return cluster_score(system, gpus, results); }));
  answer["system"] = to_python(system.name);
  answer["gpus"] = gpus;
  return answer;
}

py::bytes run_extended_system(const py::object& name, const py::list& pairs,
                              const py::str& folder) {
  return extended_system_text(bytes_of(name), read_settings(pairs), bytes_of(folder));
}

std::vector<double> read_series(const py::list& values) {
  std::vector<double> series;
  for (const py::handle value : values) series.push_back(value.cast<double>());
  return series;
}

double run_median(const py::list& values) {
  if (values.empty()) throw InputError("a median needs at least one value");
  return quantile(read_series(values), 0.5);
}

py::object run_find_regression(const py::list& values) {
  return or_none(find_regression(read_series(values)), [](const Regression& fall) {
    return py::dict("since"_a = fall.since, "drop"_a = fall.drop, "noise"_a = fall.noise);
  });
}

}  // namespace

void define_cluster_functions(py::module_& module) {
  module.def("cluster_expect", run_cluster_expect, "keywords"_a, "settings"_a);
  module.def("cluster_score", run_cluster_score, "run_files"_a, "tables"_a, "keywords"_a,
             "settings"_a);
  module.def("cluster_runs", run_cluster_runs, "run_files"_a);
  module.def("extended_system", run_extended_system, "system"_a, "settings"_a, "folder"_a);
  module.def("median", run_median, "values"_a);
  module.def("find_regression", run_find_regression, "values"_a);
}

}  // namespace llmsim::bindings
