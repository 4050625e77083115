#include "specs/training_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "base/names.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

// A slice of an expert this wide still fills a GPU, so frameworks split it by `tp` as well.
constexpr int efficient_slice = 4096;

enum class Misfit : std::uint8_t { none, listed, model, cp, ep, batch, chunks, short_batch };

bool all_experts(const Model& model, const auto& test) {
  return std::ranges::all_of(model.blocks, [&](const Block& block) {
    const auto* experts = std::get_if<Experts>(&block.feed_forward);
    return experts == nullptr || test(*experts);
  });
}

bool places_experts(const Model& model, const TrainingLayout& layout) {
  if (!has_experts(model)) return layout.ep == 1;
  if (layout.tp * layout.cp * layout.dp % layout.ep != 0) return false;
  const int slices = expert_group(model, layout) / layout.ep;
  return all_experts(model, [&](const Experts& experts) {
    return experts.count % layout.ep == 0 && experts.width % slices == 0;
  });
}

Misfit first_misfit(const TrainingJob& job, const TrainingLayout& layout) {
  if (lists_operators(job.model) &&
      (layout.gpus() > layout.dp || layout.recompute != Recompute::none))
    return Misfit::listed;
  const int depth = layer_count(job.model);
  if (!splits_over(job.model, layout.tp) || layout.pp > depth) return Misfit::model;
  // Each rank takes two chunks, one from each end, to even out causal attention (Megatron's rule).
  if (layout.cp > 1 && job.seq_len % (std::int64_t{2} * layout.cp) != 0) return Misfit::cp;
  if (!places_experts(job.model, layout)) return Misfit::ep;
  if (job.global_batch % (std::int64_t{layout.dp} * layout.micro_batch) != 0) return Misfit::batch;
  if (layout.virtual_stages == 1) return Misfit::none;
  if (layout.pp == 1 || layout.virtual_stages > stage_layers(depth, layout.pp))
    return Misfit::chunks;
  return micro_batches(job.global_batch, layout) < layout.pp ? Misfit::short_batch : Misfit::none;
}

}  // namespace

int expert_group(const Model& model, const TrainingLayout& layout) {
  const bool sliced =
      layout.cp * layout.dp % layout.ep == 0 && all_experts(model, [&](const Experts& experts) {
        return experts.width % layout.tp == 0 && experts.width / layout.tp >= efficient_slice;
      });
  return sliced ? layout.tp * layout.ep : std::lcm(layout.tp, layout.ep);
}

TrainingLayout pinned_layout(const TrainingSearch& pins) {
  return {.tp = pins.tp.value_or(1),
          .cp = pins.cp.value_or(1),
          .pp = pins.pp.value_or(1),
          .dp = pins.dp.value_or(1),
          .ep = pins.ep.value_or(1),
          .virtual_stages = pins.virtual_stages.value_or(1),
          .micro_batch = pins.micro_batch.value_or(1),
          .sharding = pins.sharding.value_or(Sharding::zero1),
          .recompute = pins.recompute.value_or(Recompute::none)};
}

bool runs(const TrainingJob& job, const TrainingLayout& layout) {
  return first_misfit(job, layout) == Misfit::none;
}

std::optional<std::string> layout_fault(const TrainingJob& job, const TrainingLayout& layout) {
  const Model& model = job.model;
  switch (first_misfit(job, layout)) {
    case Misfit::listed:
      return fmt::format(
          "{} lists its operators, so it trains with --tp 1, --cp 1, --pp 1 and --recompute none",
          model.name);
    case Misfit::model:
      return layout_fault(model, {.tp = layout.tp, .pp = layout.pp});
    case Misfit::cp:
      return fmt::format(
          "--cp: 2 x {} does not divide the {} tokens of a sequence; each rank takes two equal "
          "chunks",
          layout.cp, job.seq_len);
    case Misfit::ep:
      if (!has_experts(model))
        return fmt::format("--ep: {} has no experts, so only 1 is allowed", model.name);
      return fmt::format(
          "--ep: {} must divide the expert count of {} and the {} GPUs of a stage (tp x cp x dp)",
          layout.ep, model.name, layout.tp * layout.cp * layout.dp);
    case Misfit::batch:
      return fmt::format("--global-batch: {} does not divide by dp x micro-batch = {} x {}",
                         job.global_batch, layout.dp, layout.micro_batch);
    case Misfit::chunks:
      return fmt::format("--virtual-stages: {} is too many with --pp {}; allowed: up to {}",
                         layout.virtual_stages, layout.pp,
                         layout.pp == 1 ? 1 : stage_layers(layer_count(model), layout.pp));
    case Misfit::short_batch:
      return fmt::format(
          "--virtual-stages: interleaving needs a micro-batch for each of the {} stages, and a "
          "step has {}",
          layout.pp, micro_batches(job.global_batch, layout));
    default:
      return std::nullopt;
  }
}

std::string as_flags(const TrainingLayout& layout) {
  return fmt::format(
      "--tp {} --cp {} --pp {} --dp {}{}{} --micro-batch {} --sharding {} --recompute {}",
      layout.tp, layout.cp, layout.pp, layout.dp,
      layout.ep > 1 ? fmt::format(" --ep {}", layout.ep) : "",
      layout.pp > 1 ? fmt::format(" --virtual-stages {}", layout.virtual_stages) : "",
      layout.micro_batch, sharding_names[static_cast<std::size_t>(layout.sharding)],
      recompute_names[static_cast<std::size_t>(layout.recompute)]);
}

}  // namespace llmsim
