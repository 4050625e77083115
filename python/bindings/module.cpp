// The extension `llmsim._core`. Keywords go in as text, and results come out as records.

#include "base/read_log.hpp"
#include "calibration/forecast.hpp"
#include "commands/command.hpp"
#include "convert.hpp"
#include "specs/file_texts.hpp"

namespace llmsim::bindings {
namespace {

namespace py = pybind11;
using py::literals::operator""_a;

Datum run(const std::string& command, YamlNode keywords, const Settings& settings,
          Progress progress, std::optional<Trace> trace, std::vector<CaseTable> tables,
          const std::vector<Text>& run_files, const std::optional<CostGraph>& graph) {
  Call call{with_scenario(std::move(keywords), settings), std::move(progress), std::move(trace),
            std::move(tables)};
  for (const Text& path : run_files) call.run_files.push_back(path.bytes);
  call.graph = graph;
  return run_command(command, call);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  translate_errors();
  bind_graph(module);
  module.attr("__version__") = LLMSIM_VERSION;
  module.def("schema", schema, "word"_a = "");
  module.def("run", run, "command"_a, "keywords"_a, "settings"_a, "progress"_a = py::none(),
             "trace"_a = py::none(), "tables"_a = py::tuple(), "run_files"_a = py::tuple(),
             "graph"_a = py::none(), py::call_guard<py::gil_scoped_release>());
  module.def(
      "scenario_text",
      [](YamlNode keywords, const Settings& settings, const Text& folder) {
        return py::bytes(scenario_text(with_scenario(std::move(keywords), settings), folder.bytes));
      },
      "keywords"_a, "settings"_a, "folder"_a);
  module.def(
      "engine_text_in",
      [](const Text& engine, const Text& folder) {
        return py::bytes(engine_text_in(engine.bytes, folder.bytes));
      },
      "engine"_a, "folder"_a);
  module.def(
      "extended_system",
      [](const Text& system, const Settings& settings, const Text& folder) {
        return py::bytes(extended_system_text(system.bytes, settings, folder.bytes));
      },
      "system"_a, "settings"_a, "folder"_a);
  module.def(
      "summarize_trace", [](const Trace& trace) { return datum(summarize(trace)); }, "trace"_a);
  module.def(
      "metrics_of",
      [](const Text& name, const std::vector<Text>& columns) {
        CaseTable table{name.bytes};
        for (const Text& column : columns) table.columns.push_back(column.bytes);
        return metrics_of(table);
      },
      "name"_a, "columns"_a);
  module.def(
      "quantile",
      [](const std::vector<double>& values, double share) { return quantile(values, share); },
      "values"_a, "share"_a);
  module.def(
      "find_regression",
      [](const std::vector<double>& values) { return datum(find_regression(values)); }, "values"_a);
  py::class_<ReadLog>(module, "ReadLog").def(py::init()).def("take", [](ReadLog& log) {
    const std::set<std::string> paths = log.take();
    return std::vector<py::bytes>(paths.begin(), paths.end());
  });
  module.def("engine_names", engine_names, "The names of the built-in engines, sorted.");
  module.def("listed_model_names", listed_model_names,
             "The names of the built-in models that list their operators, and only train.");
  module.def("model_names", model_names, "The names of the built-in language models, sorted.");
  module.def("owner_names", owner_names, "The names of the built-in owners, sorted.");
  module.def("scenario_names", scenario_names, "The names of the built-in scenarios, sorted.");
  module.def("study_names", study_names, "The names of the built-in studies, sorted.");
  module.def("system_names", system_names, "The names of the built-in systems, sorted.");
}

}  // namespace llmsim::bindings
