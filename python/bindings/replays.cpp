#include "replays.hpp"

#include <cstdint>
#include <span>

#include "arguments.hpp"
#include "figures.hpp"
#include "options/options.hpp"
#include "results.hpp"
#include "yaml/keywords.hpp"

namespace llmsim::bindings {
namespace {

using py::literals::operator""_a;

/// A view of an `array.array`, which its owner must keep alive.
template <typename Value>
std::span<const Value> column_of(py::handle trace, const char* name) {
  const py::buffer_info buffer = trace.attr(name).cast<py::buffer>().request();
  if (buffer.ndim != 1 || !buffer.item_type_is_equivalent_to<Value>()) throw py::type_error(name);
  return {static_cast<const Value*>(buffer.ptr), static_cast<std::size_t>(buffer.size)};
}

py::dict percentiles_dict(const Percentiles& times) {
  return py::dict("mean"_a = ms(times.mean), "p50"_a = ms(times.p50), "p95"_a = ms(times.p95),
                  "p99"_a = ms(times.p99));
}

void refuse_any(const Field& options, std::initializer_list<const char*> keys,
                std::string_view problem) {
  for (const char* key : keys) {
    if (const std::optional<Field> field = options.find(key); field && field->node().origin.empty())
      field->refuse(problem);
  }
}

/// A file's trace at the rate asked for, or else one made from the keywords.
Trace trace_for(const Field& options, const py::object& given, const Workload& workload) {
  constexpr int usual_requests = 10'000;
  const std::optional<double> rate = number_at(options, "requests_per_s", {1e-4, 1e9});
  const bool closed = options.find("concurrency").has_value();
  if (closed)
    refuse_any(options, {"requests_per_s", "rate_scale", "burstiness"},
               "a closed loop (--concurrency) sets its own pace");
  if (given.is_none()) {
    refuse_any(options, {"rate_scale"}, "needs a trace; use --requests-per-s");
    if (!closed && !rate) throw InputError("give a trace, --requests-per-s or --concurrency");
    return make_trace(
        workload, {.requests = count_at(options, "requests").value_or(usual_requests),
                   .requests_per_s = rate.value_or(1),
                   .burstiness = number_at(options, "burstiness", any_finite).value_or(1),
                   .length_spread = share_at(options, "length_spread").value_or(0),
                   .seed = static_cast<std::uint64_t>(count_at(options, "seed", 0).value_or(0))});
  }
  refuse_any(options, {"isl", "osl", "requests", "burstiness", "length_spread", "seed"},
             "is for made-up traffic, not for a trace");
  Trace trace = read_trace(given);
  if (!rate || closed)
    return sped_up(std::move(trace), number_at(options, "rate_scale", any_finite).value_or(1));
  refuse_any(options, {"rate_scale"}, "give this or --requests-per-s, but not both");
  const std::optional<double> own = summarize(trace).requests_per_s;
  if (!own)
    throw InputError(
        "--requests-per-s: all requests of the trace arrive at once, so it has no rate to scale");
  return sped_up(std::move(trace), *rate / *own);
}

py::dict run_replay(const py::dict& keywords, const py::list& pairs, const py::object& given,
                    const py::object& report) {
  const ScenarioFile question = read_question(keywords, pairs);
  const Field options = as_flags(question.keywords);
  YamlNode lengths = question.keywords;  // A trace brings its own.
  for (const char* key : {"isl", "osl"}) {
    if (!given.is_none())
      lengths.child(key) = {.kind = YamlNode::Kind::scalar, .key = key, .text = "1"};
  }
  const Job job = read_job(as_flags(lengths), question.settings);
  const Deployment deployment = read_deployment(options, question.settings);
  const Trace trace = trace_for(options, given, job.workload);
  const std::optional<double> speed = number_at(options, "min_tok_s_per_user", {1e-6, 1e9});
  const std::optional<Time> ttft = read_max_ttft(options);
  const RequestLimits limits{.ttft = ttft == no_max_ttft ? std::nullopt : ttft,
                             .tpot = speed ? std::optional(second / *speed) : std::nullopt};
  const auto closed = options.find("concurrency")
                          ? std::optional(ClosedLoop{deployment.concurrency})
                          : std::nullopt;
  const Progress progress = read_progress(report);
  const Outcome<Replay> outcome =
      without_gil([&] { return replay(job, deployment, trace, limits, closed, progress); });

  py::dict answer("warnings"_a = list_of(job.model.warnings));
  if (const auto* infeasible = std::get_if<Infeasible>(&outcome)) {
    answer["infeasible"] = to_python(*infeasible);
    return answer;
  }
  answer.attr("update")(to_python(std::get<Replay>(outcome), limits));
  answer["concurrency"] = closed ? py::object(py::int_(closed->users)) : py::none();
  answer["offered_requests_per_s"] =
      closed ? py::none() : or_none(summarize(trace).requests_per_s, number);
  answer["model"] = to_python(job.model.name);
  answer["system"] = to_python(deployment.system.name);
  answer["gpus"] =
      deployment.layout.gpus() + (deployment.prefill ? deployment.prefill->layout.gpus() : 0);
  return answer;
}

py::dict run_summarize_trace(const py::object& given) {
  const TraceSummary summary = summarize(read_trace(given));
  return py::dict("isl"_a = summary.workload.isl, "osl"_a = summary.workload.osl,
                  "prefix_hit_rate"_a = summary.workload.prefix_hit_rate,
                  "requests_per_s"_a = or_none(summary.requests_per_s, number));
}

}  // namespace

Trace read_trace(py::handle columns) {
  const auto arrivals = column_of<double>(columns, "arrival_s");
  const auto inputs = column_of<int>(columns, "input_tokens");
  const auto outputs = column_of<int>(columns, "output_tokens");
  const auto counts = column_of<int>(columns, "block_counts");
  const auto cached = column_of<int>(columns, "cached_tokens");
  auto blocks = column_of<std::uint64_t>(columns, "blocks");
  const std::size_t size = arrivals.size();
  if (inputs.size() != size || outputs.size() != size ||
      (!counts.empty() && counts.size() != size) || (!cached.empty() && cached.size() != size))
    throw py::value_error("the columns of a trace differ in length");

  Trace trace{.block_tokens = columns.attr("block_tokens").cast<int>()};
  trace.requests.reserve(size);
  for (std::size_t i = 0; i < size; ++i) {
    const auto own = blocks.first(
        std::min(blocks.size(), counts.empty() ? 0 : static_cast<std::size_t>(counts[i])));
    trace.requests.push_back({arrivals[i] * second,
                              inputs[i],
                              outputs[i],
                              {own.begin(), own.end()},
                              cached.empty() ? std::nullopt : std::optional(cached[i])});
    blocks = blocks.subspan(own.size());
  }
  return trace;
}

py::dict to_python(const Replay& replayed, const RequestLimits& limits) {
  py::list timeline;
  for (const Moment& moment : replayed.timeline) {
    timeline.append(
        py::dict("start_s"_a = seconds(moment.start), "arrivals_per_s"_a = moment.arrivals_per_s,
                 "output_tok_s"_a = moment.output_tok_s, "in_flight"_a = moment.in_flight,
                 "waiting"_a = moment.waiting, "p95_ttft_ms"_a = or_none(moment.p95_ttft, ms)));
  }
  py::dict dict;
  dict["requests"] = replayed.requests;
  dict["rejected"] = replayed.rejected;
  dict["input_tokens"] = replayed.input_tokens;
  dict["cached_tokens"] = replayed.cached_tokens;
  dict["output_tokens"] = replayed.output_tokens;
  dict["preemptions"] = replayed.preemptions;
  dict["duration_s"] = seconds(replayed.duration);
  dict["ttft_ms"] = percentiles_dict(replayed.ttft);
  dict["tpot_ms"] = or_none(replayed.tpot, percentiles_dict);
  dict["latency_ms"] = percentiles_dict(replayed.latency);
  dict["requests_per_s"] = replayed.requests_per_s;
  dict["output_tok_s_per_gpu"] = replayed.output_tok_s_per_gpu;
  dict["max_ttft_ms"] = or_none(limits.ttft, ms);
  dict["max_tpot_ms"] = or_none(limits.tpot, ms);
  dict["goodput_requests_per_s"] = replayed.goodput_requests_per_s;
  dict["goodput_share"] = replayed.goodput_share;
  dict["overloaded"] = replayed.overloaded;
  dict["timeline"] = timeline;
  dict["assumptions"] = py::tuple(list_of(replayed.assumptions));
  return dict;
}

void define_replay_functions(py::module_& module) {
  module.def("replay", run_replay, "keywords"_a, "settings"_a, "trace"_a, "progress"_a);
  module.def("summarize_trace", run_summarize_trace, "trace"_a);
}

}  // namespace llmsim::bindings
