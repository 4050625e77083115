#include "training.hpp"

#include "arguments.hpp"
#include "figures.hpp"
#include "options/training_options.hpp"
#include "results.hpp"

namespace llmsim::bindings {
namespace {

using py::literals::operator""_a;

void add_training_cost(py::dict& dict, const std::optional<TrainingCost>& cost) {
  dict["days"] = cost ? days(cost->time) : py::none();
  dict["kwh"] = cost ? or_none(cost->energy, kwh) : py::none();
  dict["usd"] = cost ? or_none(cost->money, usd) : py::none();
}

py::dict parts_dict(const StepParts& parts) {
  py::dict dict;
  dict["compute_s"] = seconds(parts.compute);
  dict["tp_communication_s"] = seconds(parts.tp_communication);
  dict["cp_communication_s"] = seconds(parts.cp_communication);
  dict["ep_communication_s"] = seconds(parts.ep_communication);
  dict["pp_communication_s"] = seconds(parts.pp_communication);
  dict["dp_communication_s"] = seconds(parts.dp_communication);
  dict["bubble_s"] = seconds(parts.bubble);
  dict["optimizer_s"] = seconds(parts.optimizer);
  dict["overhead_s"] = seconds(parts.overhead);
  return dict;
}

py::dict training_memory_dict(const TrainingMemory& memory) {
  py::dict dict;
  dict["weight_bytes"] = whole(memory.weights);
  dict["gradient_bytes"] = whole(memory.gradients);
  dict["optimizer_bytes"] = whole(memory.optimizer);
  dict["activation_bytes"] = whole(memory.activations);
  dict["runtime_bytes"] = whole(memory.runtime);
  dict["capacity_bytes"] = whole(memory.capacity);
  return dict;
}

py::dict failures_dict(const Failures& failures) {
  py::dict dict("mtbf_s"_a = seconds(failures.mtbf),
                "checkpoint_interval_s"_a = seconds(failures.checkpoint_interval),
                "useful_share"_a = failures.useful_share);
  add_training_cost(dict, failures.cost);
  return dict;
}

py::dict run_train(const py::dict& keywords, const py::list& pairs, const py::object& report) {
  const ScenarioFile question = read_question(keywords, pairs);
  const TrainingScenario scenario =
      read_training_scenario(as_flags(question.keywords), question.settings);
  const TrainingJob& job = scenario.job;
  const Progress progress = read_progress(report);
  const Outcome<Training> outcome =
      without_gil([&] { return train(job, scenario.search, progress); });

  py::dict answer("warnings"_a = list_of(job.model.warnings));
  if (const auto* infeasible = std::get_if<Infeasible>(&outcome)) {
    answer["infeasible"] = to_python(*infeasible);
    return answer;
  }
  const auto& training = std::get<Training>(outcome);
  py::list points;
  for (const TrainingPoint& point : training.points) points.append(to_python(point));
  answer["model"] = to_python(job.model.name);
  answer["system"] = to_python(scenario.search.system.name);
  answer["framework"] = to_python(training.framework);
  answer["task"] = to_python(task_names.at(static_cast<std::size_t>(job.task)));
  answer["precision"] = to_string(Format{.encoding = job.precision});
  answer["seq_len"] = job.seq_len;
  answer["global_batch"] = job.global_batch;
  answer["tokens"] = or_none(job.tokens, number);
  answer["price_estimated"] = training.price_estimated;
  answer["flops_per_token"] = training.flops_per_token.in(flop);
  answer["points"] = points;
  answer["failures"] = failures_dict(training.failures);
  answer["assumptions"] = py::tuple(list_of(training.assumptions));
  answer["caveats"] = py::tuple(list_of(training.caveats));
  answer["evaluated"] = training.evaluated;
  answer["search_s"] = seconds(training.search_time);
  return answer;
}

}  // namespace

py::dict to_python(const TrainingPoint& point) {
  const TrainingLayout& layout = point.layout;
  py::dict dict;
  dict["gpus"] = layout.gpus();
  dict["tp"] = layout.tp;
  dict["cp"] = layout.cp;
  dict["pp"] = layout.pp;
  dict["dp"] = layout.dp;
  dict["ep"] = layout.ep;
  dict["virtual_stages"] = layout.virtual_stages;
  dict["micro_batch"] = layout.micro_batch;
  dict["sharding"] = to_python(sharding_names.at(static_cast<std::size_t>(layout.sharding)));
  dict["recompute"] = to_python(recompute_names.at(static_cast<std::size_t>(layout.recompute)));
  dict["step_s"] = seconds(point.step);
  add_interval(dict, "step_s", point.step_interval, seconds);
  dict["tok_s_per_gpu"] = point.tok_s_per_gpu;
  dict["mfu"] = point.mfu;
  add_training_cost(dict, point.cost);
  dict["projected"] = point.projected;
  dict["parts"] = parts_dict(point.parts);
  dict["memory"] = training_memory_dict(point.memory);
  return dict;
}

void define_training_functions(py::module_& module) {
  module.def("train", run_train, "keywords"_a, "settings"_a, "progress"_a);
}

}  // namespace llmsim::bindings
