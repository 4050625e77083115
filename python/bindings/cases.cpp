#include "cases.hpp"

#include <pybind11/pybind11.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "arguments.hpp"
#include "llmsim/llmsim.hpp"
#include "options/options.hpp"
#include "results.hpp"

namespace llmsim::bindings {
namespace {

namespace py = pybind11;
using py::literals::operator""_a;

constexpr int most = 1'000'000'000;

std::vector<std::string> read_texts(py::handle texts) {
  std::vector<std::string> result;
  for (const py::handle text : texts) {
    result.push_back(bytes_of(text));
  }
  return result;
}

CaseTable read_table(py::handle table) {
  CaseTable result{.name = bytes_of(table.attr("name")),
                   .columns = read_texts(table.attr("columns")),
                   .rows = {}};
  for (const py::handle item : table.attr("rows")) {
    const auto row = item.cast<py::tuple>();
    result.rows.push_back({.line = row[0].cast<int>(), .cells = read_texts(row[1])});
  }
  return result;
}

std::optional<LeaveOut> read_leave_out(const Field& flags) {
  constexpr auto names = std::to_array<std::string_view>({"layout", "model", "system"});
  const std::optional<Field> flag = flags.find("leave_out");
  return flag ? std::optional(static_cast<LeaveOut>(flag->choice(names))) : std::nullopt;
}

py::list predictions_list(const std::vector<Prediction>& predictions) {
  py::list list;
  for (const Prediction& row : predictions) {
    py::list forecasts;
    for (const Forecast& each : row.forecasts) {
      const py::object measured = each.measured ? py::cast(*each.measured) : py::none();
      forecasts.append(py::dict("metric"_a = each.metric, "predicted"_a = each.predicted,
                                "low"_a = each.low, "high"_a = each.high, "measured"_a = measured));
    }
    list.append(py::dict("case_id"_a = to_python(row.case_id), "table"_a = row.table,
                         "system"_a = text_or_none(row.system), "model"_a = text_or_none(row.model),
                         "engine"_a = text_or_none(row.engine), "mode"_a = text_or_none(row.mode),
                         "forecasts"_a = forecasts, "caveats"_a = list_of(row.caveats),
                         "error"_a = text_or_none(row.error)));
  }
  return list;
}

py::list errors_list(const std::vector<ErrorSummary>& errors) {
  py::list list;
  for (const ErrorSummary& each : errors) {
    list.append(py::dict("table"_a = each.table, "metric"_a = each.metric, "by"_a = each.by,
                         "group"_a = text_or_none(each.group), "rows"_a = each.rows,
                         "median"_a = each.median, "mean"_a = each.mean, "p90"_a = each.p90,
                         "bias"_a = each.bias, "coverage"_a = each.coverage));
  }
  return list;
}

py::list run_predict(const py::object& table, const py::dict& keywords, const py::list& pairs,
                     const py::object& report) {
  const YamlNode node = read_keywords(keywords);
  const CaseOptions options = read_case_options(as_flags(node), pairs);
  const CaseTable cases = read_table(table);
  const Progress progress = read_progress(report);
  return predictions_list(without_gil([&] { return predict(cases, options, progress); }));
}

py::dict run_validate(const py::list& tables, const py::dict& keywords, const py::list& pairs,
                      const py::object& report) {
  const YamlNode node = read_keywords(keywords);
  const CaseOptions options = read_case_options(as_flags(node), pairs);
  const std::optional<LeaveOut> leave_out = read_leave_out(as_flags(node));
  const std::vector<CaseTable> cases = read_tables(tables);
  const Progress progress = read_progress(report);
  const Validation result =
      without_gil([&] { return validate(cases, options, leave_out, progress); });
  return py::dict("predictions"_a = predictions_list(result.predictions),
                  "errors"_a = errors_list(result.errors));
}

py::dict run_calibrate(const py::list& tables, const py::dict& keywords, const py::list& pairs,
                       bool from_scratch, const py::object& report) {
  const YamlNode node = read_keywords(keywords);
  const CaseOptions options = read_case_options(as_flags(node), pairs);
  const std::vector<CaseTable> cases = read_tables(tables);
  const Progress progress = read_progress(report);
  const Calibration result =
      without_gil([&] { return calibrate(cases, options, from_scratch, progress); });

  py::list files;
  for (const EngineFile& file : result.files) {
    files.append(py::dict("name"_a = to_python(file.name), "text"_a = to_python(file.text)));
  }
  py::list moved;
  for (const MovedConstant& each : result.moved) {
    moved.append(py::dict("engine"_a = to_python(each.engine), "constant"_a = each.constant,
                          "scope"_a = each.scope, "before"_a = each.before,
                          "after"_a = each.after));
  }
  return py::dict("files"_a = files, "moved"_a = moved,
                  "before"_a = errors_list(result.before.errors),
                  "after"_a = errors_list(result.after.errors),
                  "predictions"_a = predictions_list(result.after.predictions));
}

py::list metrics_for(const py::object& name, const py::object& columns) {
  return list_of(metrics_of({.name = bytes_of(name), .columns = read_texts(columns), .rows = {}}));
}

}  // namespace

std::vector<CaseTable> read_tables(const py::list& tables) {
  std::vector<CaseTable> result;
  for (const py::handle table : tables) {
    result.push_back(read_table(table));
  }
  return result;
}

CaseOptions read_case_options(const Field& flags, const py::list& pairs) {
  CaseOptions options;
  options.engine.settings = read_settings(pairs);
  if (const auto engine = flags.find("engine")) options.engine.name = engine->text();
  if (const auto month = flags.find("as_of")) options.engine.as_of = month->text();
  if (const auto threads = flags.find("threads")) options.threads = threads->integer(1, most);

  std::ignore = read_precision_choice(flags);
  if (const auto model = flags.find("model")) {
    std::ignore = load_model(model->text(), options.engine.settings);
  }
  for (const char* key : {"model", "system", "weights", "kv_cache"}) {
    if (const auto flag = flags.find(key)) options.defaults[key] = flag->text();
  }
  for (const std::string key : {"tp", "pp", "ep", "attention_dp", "dp"}) {
    if (const auto flag = flags.find(key)) {
      options.defaults[key == "dp" ? "workers" : key] = std::to_string(flag->integer(1, most));
    }
  }
  return options;
}

void define_case_functions(py::module_& module) {
  module.def("metrics_of", metrics_for, "name"_a, "columns"_a);
  module.def("predict", run_predict, "table"_a, "keywords"_a, "settings"_a, "progress"_a);
  module.def("validate", run_validate, "tables"_a, "keywords"_a, "settings"_a, "progress"_a);
  module.def("calibrate", run_calibrate, "tables"_a, "keywords"_a, "settings"_a, "from_scratch"_a,
             "progress"_a);
}

}  // namespace llmsim::bindings
