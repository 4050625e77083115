#include "results.hpp"

#include <pybind11/pybind11.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/names.hpp"
#include "figures.hpp"
#include "llmsim/llmsim.hpp"

namespace llmsim::bindings {

namespace py = pybind11;
using py::literals::operator""_a;

namespace {

void add_degrees(py::dict& dict, const Layout& layout, const std::string& prefix) {
  dict[py::str(prefix + "tp")] = layout.tp;
  dict[py::str(prefix + "pp")] = layout.pp;
  dict[py::str(prefix + "ep")] = layout.ep;
  dict[py::str(prefix + "attention_dp")] = layout.attention_dp;
  dict[py::str(prefix + "dp")] = layout.dp;
}

void add_extras(py::dict& dict, const Layout& layout, const std::string& prefix) {
  if (layout.redundant_experts > 0) {
    dict[py::str(prefix + "redundant_experts")] = layout.redundant_experts;
  }
  if (layout.overlap) {
    dict[py::str(prefix + "overlap")] = true;
  }
}

py::dict choices_dict(const Point& point) {
  py::dict choices("prefill_chunk"_a = point.prefill_chunk);
  add_extras(choices, point.layout, "");
  if (point.prefill_layout) {
    add_degrees(choices, *point.prefill_layout, "prefill_");
    add_extras(choices, *point.prefill_layout, "prefill_");
  }
  if (point.prefill_system) {
    choices["prefill_system"] = to_python(*point.prefill_system);
  }
  return choices;
}

void add_uncertainty(py::dict& dict, const std::optional<Uncertainty>& trust) {
  const auto part = [&](auto member) {
    return trust ? std::optional((*trust).*member) : std::nullopt;
  };
  add_interval(dict, "tok_s_per_user", part(&Uncertainty::tok_s_per_user), number);
  add_interval(dict, "output_tok_s_per_gpu", part(&Uncertainty::output_tok_s_per_gpu), number);
  add_interval(dict, "ttft_ms", part(&Uncertainty::ttft), ms);
  add_interval(dict, "tpot_ms", part(&Uncertainty::tpot), ms);
  add_interval(dict, "usd_per_m_output_tokens", part(&Uncertainty::cost_per_m_output_tokens), usd);
  dict["caveats"] = py::tuple(trust ? list_of(trust->reasons) : py::list());
}

void add_economics(py::dict& dict, const TokenEconomics& economics) {
  dict["split_usd_per_m_input_tokens"] = or_none(economics.split_per_m_input_tokens, usd);
  dict["split_usd_per_m_output_tokens"] = or_none(economics.split_per_m_output_tokens, usd);
  dict["output_tokens_per_usd"] = or_none(economics.output_tokens_per_dollar, number);
  dict["joules_per_output_token"] = or_none(economics.energy_per_output_token,
                                            [](Energy energy) { return number(energy.in(joule)); });
  dict["output_tok_s_per_mw"] = or_none(economics.output_tok_s_per_mw, number);
  dict["kg_co2_per_m_output_tokens"] = or_none(economics.kg_co2_per_m_output_tokens, number);
  const std::optional<Profit>& profit = economics.profit;
  dict["revenue_usd_per_gpu_hour"] = profit ? hourly(profit->revenue) : py::none();
  dict["cost_usd_per_gpu_hour"] = profit ? hourly(profit->cost) : py::none();
  dict["profit_usd_per_gpu_hour"] = profit ? hourly(profit->profit) : py::none();
  dict["payback_days"] = profit ? or_none(profit->payback, days) : py::none();
  dict["price_estimated"] = economics.price_estimated;
}

py::dict precision_dict(const Precision& precision) {
  py::dict dict;
  dict["attention"] = to_string(precision.attention);
  dict["mlp"] = to_string(precision.mlp);
  dict["shared_experts"] = to_string(precision.shared_experts);
  dict["experts"] = to_string(precision.experts);
  dict["kv_cache"] = to_string(precision.kv_cache);
  dict["math"] = or_none(precision.math, [](Arithmetic math) { return py::str(to_string(math)); });
  return dict;
}

py::dict step_dict(const StepBreakdown& step) {
  py::list operators;
  for (const OperatorTime& op : step.operators) {
    operators.append(py::dict("name"_a = to_python(op.name), "time_ms"_a = ms(op.time),
                              "speed_of_light_ms"_a = ms(op.speed_of_light),
                              "bound"_a = to_string(op.bound)));
  }
  return py::dict("decode_sequences"_a = step.decode_sequences,
                  "prefill_tokens"_a = step.prefill_tokens, "time_ms"_a = ms(step.time),
                  "operators"_a = operators);
}

py::dict memory_dict(const MemoryAccount& memory) {
  py::dict dict;
  dict["weight_bytes"] = whole(memory.weights);
  dict["activation_bytes"] = whole(memory.activations);
  dict["runtime_bytes"] = whole(memory.runtime);
  dict["kv_pool_bytes"] = whole(memory.kv_pool);
  dict["unused_bytes"] = whole(memory.unused);
  dict["capacity_bytes"] = whole(memory.capacity);
  dict["kv_bytes_per_sequence"] = whole(memory.kv_per_sequence);
  dict["max_sequences"] = memory.max_sequences;
  dict["worker_weight_bytes"] = whole(memory.worker_weights);
  return dict;
}

}  // namespace

py::str to_python(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "backslashreplace");
}

py::dict with_job(py::dict answer, const Job& job) {
  answer["model"] = to_python(job.model.name);
  answer["isl"] = job.workload.isl;
  answer["osl"] = job.workload.osl;
  py::list warnings = list_of(job.model.warnings);
  if (job.speculation.draft_model) {
    warnings += list_of(job.speculation.draft_model->warnings);
  }
  answer["warnings"] = warnings;
  return answer;
}

py::dict to_python(const Infeasible& infeasible) {
  return py::dict("system"_a = to_python(infeasible.system), "limit"_a = infeasible.limit,
                  "reason"_a = to_python(infeasible.reason), "fix"_a = to_python(infeasible.fix));
}

py::dict to_python(const Point& point) {
  py::dict dict;
  dict["system"] = to_python(point.system);
  dict["mode"] = to_python(mode_names.at(static_cast<std::size_t>(point.mode)));
  dict["gpus"] = point.gpus;
  add_degrees(dict, point.layout, "");
  dict["concurrency"] = point.concurrency;
  dict["tok_s_per_user"] = or_none(point.tok_s_per_user, number);
  dict["output_tok_s_per_gpu"] = point.output_tok_s_per_gpu;
  dict["ttft_ms"] = ms(point.ttft);
  dict["tpot_ms"] = or_none(point.tpot, ms);
  dict["usd_per_m_output_tokens"] = or_none(point.cost_per_m_output_tokens, usd);
  dict["burst_ttft_ms"] = ms(point.burst_ttft);
  dict["requests_per_s"] = point.requests_per_s;
  dict["decode_batch"] = point.decode_batch;
  dict["queued_users"] = point.queued_users;
  add_economics(dict, point.economics);
  dict["choices"] = choices_dict(point);
  add_uncertainty(dict, point.uncertainty);
  dict["projected"] = point.projected;
  return dict;
}

py::dict to_python(const Estimate& estimate) {
  py::dict dict = to_python(estimate.point);
  dict["engine"] = to_python(estimate.engine);
  dict["precision"] = precision_dict(estimate.precision);
  dict["bottleneck"] = to_python(estimate.bottleneck);
  dict["decode_step"] = or_none(estimate.decode_step, step_dict);
  dict["prefill_step"] = step_dict(estimate.prefill_step);
  dict["memory"] = memory_dict(estimate.memory);
  dict["prefill_memory"] = or_none(estimate.prefill_memory, memory_dict);
  dict["kv_transfer_ms"] = or_none(estimate.kv_transfer, ms);
  dict["assumptions"] = list_of(estimate.assumptions);
  return dict;
}

py::dict to_python(const Launch& launch) {
  return py::dict(
      "engine"_a = launch.engine,
      "command"_a = launch.command.empty() ? py::object(py::none()) : to_python(launch.command),
      "notes"_a = py::tuple(list_of(launch.notes)));
}

py::dict to_python(const Frontier& frontier) {
  py::list points;
  for (const Point& point : frontier.points) {
    points.append(to_python(point));
  }
  return py::dict("points"_a = points, "infeasible"_a = list_of(frontier.infeasible),
                  "assumptions"_a = list_of(frontier.assumptions),
                  "evaluated"_a = frontier.evaluated,
                  "search_s"_a = frontier.search_time.in(second));
}

py::dict to_python(const ModelSummary& summary) {
  py::dict dict;
  dict["layers"] = summary.layers;
  dict["total_params"] = summary.total_params;
  dict["active_params"] = summary.active_params;
  dict["weight_bytes"] = whole(summary.weights);
  dict["kv_bytes_per_sequence"] = whole(summary.kv_per_sequence);
  dict["kv_bytes_per_sequence_per_gpu"] = whole(summary.kv_per_sequence_per_gpu);
  dict["tower_bytes"] = whole(summary.tower_weights);
  dict["precision"] = precision_dict(summary.precision);
  return dict;
}

}  // namespace llmsim::bindings
