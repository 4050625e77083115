// The extension `llmsim._core`. Each command takes keywords as text and returns a plain dict.

#include <pybind11/pybind11.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "arguments.hpp"
#include "base/read_log.hpp"
#include "base/text.hpp"
#include "cases.hpp"
#include "clusters.hpp"
#include "llmsim/llmsim.hpp"
#include "money.hpp"
#include "options/options.hpp"
#include "replays.hpp"
#include "results.hpp"
#include "specs/checks.hpp"
#include "specs/file_texts.hpp"
#include "studies.hpp"
#include "training.hpp"
#include "yaml/document.hpp"
#include "yaml/fields.hpp"
#include "yaml/references.hpp"

namespace llmsim::bindings {
namespace {

namespace py = pybind11;
using py::literals::operator""_a;

py::dict run_model(const py::dict& keywords, const py::list& pairs) {
  const ScenarioFile question = read_question(keywords, pairs);
  const Field options = as_flags(question.keywords);
  const auto count = [&](std::string_view key) {
    const std::optional<Field> field = options.find(key);
    return field ? field->integer(1, std::numeric_limits<int>::max()) : 1;
  };
  const Model model = load_model(options["model"].text(), question.settings);
  const int context = count("context");
  const int tp = count("tp");

  py::dict answer = to_python(summarize(model, read_precision_choice(options), context, tp));
  answer["model"] = to_python(model.name);
  answer["context"] = context;
  answer["tp"] = tp;
  answer["source"] = to_python(model.source);
  answer["assumption"] = to_python(model.assumption);
  answer["warnings"] = list_of(model.warnings);
  answer["yaml"] = to_python(to_yaml(model));
  return answer;
}

py::dict run_estimate(const py::dict& keywords, const py::list& pairs, bool graph) {
  const ScenarioFile question = read_question(keywords, pairs);
  const Settings& settings = question.settings;
  const Job job = read_job(as_flags(question.keywords), settings);
  const Deployment deployment = read_deployment(as_flags(question.keywords), settings);
  if (deployment.requests_per_s && as_flags(question.keywords).find("concurrency"))
    throw InputError("--requests-per-s: give this or --concurrency, but not both");

  std::optional<Outcome<Launch>> started;
  if (const std::optional<Field> engine = as_flags(question.keywords).find("launch")) {
    started = without_gil([&] { return launch(job, deployment, engine->text()); });
  }
  const Outcome<Estimate> outcome = without_gil([&] { return estimate(job, deployment); });
  if (const auto* infeasible = std::get_if<Infeasible>(&outcome)) {
    return with_job(py::dict("infeasible"_a = to_python(*infeasible)), job);
  }
  py::dict answer = to_python(std::get<Estimate>(outcome));
  answer["launch"] = py::none();
  if (started) {
    answer["launch"] = to_python(std::get<Launch>(*started));
  }
  if (graph) {
    answer["dot"] = to_python(std::get<std::string>(cost_graph_dot(job, deployment)));
  }
  return with_job(answer, job);
}

py::dict run_frontier(const py::dict& keywords, const py::list& pairs, const py::object& report) {
  const ScenarioFile question = read_question(keywords, pairs);
  const Settings& settings = question.settings;
  const Job job = read_job(as_flags(question.keywords), settings);
  const Search search = read_search(as_flags(question.keywords), settings);

  const Progress progress = read_progress(report);
  py::dict answer = to_python(without_gil([&] { return frontier(job, search, progress); }));
  answer["min_tok_s_per_user"] = py::none();
  if (search.min_tok_s_per_user) {
    answer["min_tok_s_per_user"] = *search.min_tok_s_per_user;
  }
  return with_job(answer, job);
}

/// The text of a calibrated engine, as a file in `folder` must hold it.
py::bytes run_engine_text_in(const py::str& engine, const py::str& folder) {
  return engine_text_in(bytes_of(engine), bytes_of(folder));
}

py::list take_paths(ReadLog& log) {
  py::list paths;
  for (const std::string& path : log.take()) paths.append(py::bytes(path));
  return paths;
}

void raise_input_error(std::string_view message) {
  const py::object type = py::module_::import("llmsim._base.errors").attr("InputError");
  PyErr_SetObject(type.ptr(), to_python(message).ptr());
}

/// A check names a keyword by a bare path, such as `draft_tokens`; users know it as a flag.
std::string with_flag(const FieldError& error) {
  if (error.path().find('.') != std::string::npos) {
    return error.what();
  }
  std::string flag = "--" + error.path();
  std::ranges::replace(flag, '_', '-');
  return flag + ": " + error.problem();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
void translate_input_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const FieldError& error) {
    raise_input_error(with_flag(error));
  } catch (const InputError& error) {
    raise_input_error(error.what());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate_input_error);
  module.attr("__version__") = LLMSIM_VERSION;
  module.def("model", run_model, "keywords"_a, "settings"_a);
  module.def("estimate", run_estimate, "keywords"_a, "settings"_a, "graph"_a);
  module.def("frontier", run_frontier, "keywords"_a, "settings"_a, "progress"_a);
  module.def("engine_text_in", run_engine_text_in, "engine"_a, "folder"_a);
  py::class_<ReadLog>(module, "ReadLog").def(py::init()).def("take", take_paths);
  define_case_functions(module);
  define_training_functions(module);
  define_study_functions(module);
  define_money_functions(module);
  define_replay_functions(module);
  define_cluster_functions(module);
  module.def("model_names", [] { return list_of(model_names()); });
  module.def("system_names", [] { return list_of(system_names()); });
  module.def("scenario_names", [] { return list_of(scenario_names()); });
  module.def("study_names", [] { return list_of(study_names()); });
  module.def("engine_names", [] { return list_of(engine_names()); });
}

}  // namespace llmsim::bindings
