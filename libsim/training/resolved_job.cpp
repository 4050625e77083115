#include "training/resolved_job.hpp"

#include <utility>
#include <variant>

#include "graph/listed_layers.hpp"
#include "options/training_options.hpp"
#include "specs/training_layout.hpp"

namespace llmsim {
namespace {

Encoding multiplied_as(const Gpu& gpu, Encoding asked) {
  const Arithmetic arithmetic = arithmetic_for(gpu, asked);
  if (arithmetic == Arithmetic::bf16) return Encoding::bf16;
  return asked == Encoding::nvfp4 && arithmetic != Arithmetic::fp4 ? Encoding::fp8 : asked;
}

/// Multiply-adds for one token, over the forward and the backward pass.
double products(const Operator& op, const ResolvedTrainingJob& resolved) {
  const double weight_passes = resolved.frozen() ? 2 : 3;
  const double length = resolved.job.seq_len;
  if (const auto* matmul = std::get_if<Matmul>(&op.work))
    return weight_passes * matmul->inputs * matmul->outputs + 3 * adapter_parameters(op, resolved);
  if (const auto* experts = std::get_if<RoutedExperts>(&op.work))
    return weight_passes * experts->top_k * experts->matrices * experts->hidden * experts->width;
  if (const auto* shape = std::get_if<AttentionShape>(&op.work))
    return 3 * shape->heads * shape->widths * visible_pairs(*shape, length) / length;
  if (const auto* scan = std::get_if<Scan>(&op.work)) return 3 * scan->work.in(2 * flop);
  return (op.frozen ? 1 : 3) * multiply_adds(op.work);
}

/// Over the GPUs of a layout that a token visits. Work that they all repeat counts for each.
Flops count_flops(const ResolvedTrainingJob& resolved, const StagedGraph& graph,
                  const TrainingLayout& layout) {
  const int slices = expert_group(resolved.job.model, layout) / layout.ep;
  double sum = 0;
  for (std::size_t i = 0; i < graph.layers->segments.size(); ++i) {
    const int copies = i == graph.layers->output() ? resolved.heads : repeats(graph, i);
    for (const Operator& op : graph.layers->segments[i].operators) {
      const int gpus = std::holds_alternative<RoutedExperts>(op.work) ? slices : layout.tp;
      if (runs_in_training(op)) sum += copies * products(op, resolved) * gpus;
    }
  }
  return 2 * sum * flop;
}

}  // namespace

ResolvedTrainingJob resolve(const TrainingJob& job, const Gpu& gpu) {
  check(job);
  ResolvedTrainingJob resolved{
      .job = job,
      .precision = multiplied_as(gpu, job.precision),
      .parameters = static_cast<double>(summarize(job.model).total_params)};
  if (!job.flash_attention || multiplied_as(gpu, Encoding::fp8) != Encoding::fp8)
    resolved.job.fp8_attention = false;
  if (job.mtp && job.task != Task::lora) {
    resolved.job.model.blocks.back().count += job.model.mtp_layers;
    resolved.heads += job.model.mtp_layers;
  }
  resolved.flops_per_token =
      count_flops(resolved, build_graph(build_layers(resolved, {}, 1), 1), {});
  return resolved;
}

std::shared_ptr<const Layers> build_layers(const ResolvedTrainingJob& resolved,
                                           const TrainingLayout& layout, int domain) {
  if (resolved.edited) return resolved.edited;
  const Format format{.encoding = resolved.precision};
  if (lists_operators(resolved.job.model))
    return listed_layers(resolved.job.model, format, place(layout.dp, domain),
                         resolved.job.host_tables);
  return build_layers(
      resolved.job.model,
      {.attention = format, .mlp = format, .shared_experts = format, .experts = format},
      {.tp = layout.tp,
       .ep = layout.ep,
       .attention_dp = expert_group(resolved.job.model, layout) / layout.tp},
      domain);
}

StagedGraph build_graph(std::shared_ptr<const Layers> layers, int pp) {
  return build_graph(std::move(layers), {.pp = pp}, 1);
}

void apply_edits(ResolvedTrainingJob& resolved, const TrainingLayout& layout,
                 const StagedGraph& before, const StagedGraph& after) {
  resolved.edited = after.layers;
  resolved.flops_per_token +=
      count_flops(resolved, after, layout) - count_flops(resolved, before, layout);
}

bool runs_in_training(const Operator& op) {
  // The loss is computed on each rank's own slice of the logits, so they are not gathered.
  return op.tokens != Tokens::decoding && (op.tokens != Tokens::sampled || !on_network(op));
}

double adapter_parameters(const Operator& op, const ResolvedTrainingJob& resolved) {
  const auto* matmul = std::get_if<Matmul>(&op.work);
  if (!resolved.frozen() || matmul == nullptr || op.part != Part::mixer) return 0;
  return resolved.job.lora_rank * (matmul->inputs + matmul->outputs);
}

}  // namespace llmsim
