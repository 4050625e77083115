#include "training/resolved_job.hpp"

#include <utility>
#include <variant>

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
  return 0;
}

Flops count_flops(const ResolvedTrainingJob& resolved) {
  const CostGraph whole = build_graph(resolved, build_layers(resolved, {}, 1), 1);
  double sum = 0;
  for (std::size_t i = 0; i < whole.layers->segments.size(); ++i) {
    const int copies = i == whole.layers->output() ? resolved.heads : repeats(whole, i);
    for (const Operator& op : whole.layers->segments[i].operators) {
      if (runs_in_training(op)) sum += copies * products(op, resolved);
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
  resolved.flops_per_token = count_flops(resolved);
  return resolved;
}

std::shared_ptr<const Layers> build_layers(const ResolvedTrainingJob& resolved,
                                           const TrainingLayout& layout, int domain) {
  const Format format{.encoding = resolved.precision};
  return build_layers(
      resolved.job.model,
      {.attention = format, .mlp = format, .shared_experts = format, .experts = format},
      {.tp = layout.tp,
       .ep = layout.ep,
       .attention_dp = expert_group(resolved.job.model, layout) / layout.tp},
      domain);
}

CostGraph build_graph(const ResolvedTrainingJob& resolved, std::shared_ptr<const Layers> layers,
                      int pp) {
  return build_graph(resolved.job.model, std::move(layers), {.pp = pp}, 1);
}

bool runs_in_training(const Operator& op) {
  // The loss is computed on each rank's own slice of the logits, so they are not gathered.
  return op.tokens != Tokens::decoding && (op.tokens != Tokens::sampled || !op.on_network());
}

double adapter_parameters(const Operator& op, const ResolvedTrainingJob& resolved) {
  const auto* matmul = std::get_if<Matmul>(&op.work);
  if (!resolved.frozen() || matmul == nullptr || op.part != Part::mixer) return 0;
  return resolved.job.lora_rank * (matmul->inputs + matmul->outputs);
}

}  // namespace llmsim
