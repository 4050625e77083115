#include "llmsim/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "launch/server.hpp"
#include "llmsim/serving.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

struct Dialect {
  std::string_view engine;
  Script (*script)(const Server&);
};

constexpr std::array<Dialect, 3> dialects{{{.engine = "vllm", .script = vllm_script},
                                           {.engine = "sglang", .script = sglang_script},
                                           {.engine = "trtllm", .script = trtllm_script}}};

const Dialect& find_dialect(std::string_view engine) {
  for (const Dialect& dialect : dialects) {
    if (dialect.engine == engine) return dialect;
  }
  throw InputError(
      fmt::format("--launch: no command is known for {:?}; allowed: vllm, sglang, trtllm", engine));
}

/// What no engine runs.
Lines job_obstacles(const Job& job) {
  const Model& model = job.model;
  const int length = job.workload.isl + job.workload.osl;
  Lines obstacles;
  if (model.max_context && length > *model.max_context) {
    obstacles.push_back(
        fmt::format("Engines refuse a request of {} tokens, since {} declares a context of {}; for "
                    "a checkpoint with a longer one, use --set model.max_context={}.",
                    length, model.name, *model.max_context, length));
  }
  if (job.speculation.draft_tokens > 0 && !job.speculation.draft_model && model.mtp_layers == 0) {
    obstacles.push_back(
        fmt::format("{} has no prediction layer to draft with; give a --draft-model.", model.name));
  }
  return obstacles;
}

std::string checkpoint_note(const Model& model, const Precision& precision) {
  Lines parts;
  const auto add = [&](Format format, std::string_view part) {
    std::string text = fmt::format("{} {}", to_string(format), part);
    if (std::ranges::find(parts, text) == parts.end()) parts.push_back(std::move(text));
  };
  for (const Block& block : model.blocks) {
    if (!std::holds_alternative<std::monostate>(block.mixer)) add(precision.attention, "attention");
    if (std::holds_alternative<Mlp>(block.feed_forward)) add(precision.mlp, "dense layers");
    if (const auto* experts = std::get_if<Experts>(&block.feed_forward)) {
      if (experts->shared_width > 0) add(precision.shared_experts, "shared experts");
      add(precision.experts, "routed experts");
    }
  }
  if (precision.kv_cache.encoding == Encoding::bf16) parts.emplace_back("no quantised KV cache");
  return fmt::format("Set MODEL to a checkpoint of {} with {}.", model.name,
                     fmt::join(parts, ", "));
}

/// What every engine's command needs. One run of it starts `workers` workers.
Lines common_notes(const Job& job, const Server& server, int workers) {
  const Layout& layout = server.layout;
  Lines notes{checkpoint_note(job.model, server.precision)};
  if (const auto& drafter = job.speculation.draft_model; drafter && server.draft_tokens > 0) {
    notes.push_back(fmt::format("Set DRAFT_MODEL to a checkpoint of {}.", drafter->name));
    if (!splits_over(*drafter, layout.tp)) {
      notes.push_back(fmt::format("The engine may refuse {}, which does not split over {} GPUs.",
                                  drafter->name, layout.tp));
    }
  }
  if (workers < layout.dp) {
    notes.push_back(
        fmt::format("This starts one worker. Start {} of them behind a load balancer, each with "
                    "its own GPUs and --port.",
                    layout.dp));
  }
  notes.push_back(fmt::format(
      "The length limit of {} tokens suits the mean request; raise it to the longest one.",
      server.max_length));
  if (server.precision.math) notes.emplace_back("No flag carries --math: the engine chooses.");
  return notes;
}

Launch write_launch(const Dialect& dialect, const Job& job, const Server& server) {
  const Script script = dialect.script(server);
  Launch result{.engine = std::string(dialect.engine), .notes = job_obstacles(job)};
  std::ranges::copy(script.obstacles, std::back_inserter(result.notes));
  if (!result.notes.empty()) return result;
  result.command = script.text();
  result.notes = common_notes(job, server, script.workers);
  std::ranges::copy(script.notes, std::back_inserter(result.notes));
  return result;
}

}  // namespace

Outcome<Launch> launch(const Job& job, const Deployment& deployment, std::string_view engine) {
  const Dialect& dialect = find_dialect(engine);
  const auto refusal = [&](std::string why) {
    return Launch{.engine = std::string(engine), .notes = {std::move(why)}};
  };
  const Outcome<Estimate> asked = estimate(job, deployment);
  if (const auto* why = std::get_if<Infeasible>(&asked)) return *why;
  if (deployment.prefill) {
    return refusal(
        "A disaggregated point needs a router and a KV connector beside its servers, so no one "
        "command runs it; leave out the prefill pool.");
  }
  const auto& point = std::get<Estimate>(asked);
  if (point.engine == engine)
    return write_launch(dialect, job, plan_server(job, deployment, point));

  // Another engine's share of memory and batch limit could be more than this one can hold.
  Job moved = job;
  moved.engine.name = engine;
  const Outcome<Estimate> own = estimate(moved, deployment);
  if (const auto* why = std::get_if<Infeasible>(&own))
    return refusal(fmt::format("Under {}, {}; {}.", engine, why->reason, why->fix));
  Launch result =
      write_launch(dialect, job, plan_server(moved, deployment, std::get<Estimate>(own)));
  if (!result.command.empty()) {
    result.notes.push_back(
        fmt::format("The estimate is for the engine {}; --engine {} predicts this command.",
                    point.engine, engine));
  }
  return result;
}

}  // namespace llmsim
