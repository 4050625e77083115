#include "training/footprint.hpp"

#include <algorithm>
#include <variant>

#include "specs/layout.hpp"
#include "specs/training_layout.hpp"

namespace llmsim {
namespace {

// Adam keeps an FP32 copy of each weight, and two FP32 moments.
constexpr Bytes adam_state = 12 * byte;
// A score, its softmax and a dropout mask (arXiv 2205.05198, section 4.1).
constexpr Bytes kept_score = 5 * byte;
// Of the values that a gated activation function streams, its inputs are two in three.
constexpr double input_share = 2.0 / 3;

/// For one token, by what selective recomputation does with it.
struct Kept {
  Bytes cheap;    ///< Always computed again.
  Bytes matmuls;  ///< Computed again in part.

  Kept& operator+=(const Kept& other) {
    cheap += other.cheap;
    matmuls += other.matmuls;
    return *this;
  }
};

Kept kept_by(const Operator& op, const ResolvedTrainingJob& resolved,
             const TrainingLayout& layout) {
  const TrainingJob& job = resolved.job;
  const double hidden = job.model.hidden;
  const double split = job.sequence_parallel ? layout.tp : 1;
  if (const auto* matmul = std::get_if<Matmul>(&op.work)) {
    // A frozen matrix needs no input for its gradient, but an adapter beside it does.
    if (resolved.frozen() && adapter_parameters(op, resolved) == 0) return {};
    const bool reads_residual = matmul->inputs == hidden && op.name != "output projection";
    return {.cheap = matmul->inputs * weight_size_of(*matmul) / (reads_residual ? split : 1)};
  }
  if (const auto* kernel = std::get_if<Elementwise>(&op.work)) {
    if (op.tokens == Tokens::sampled) return {.matmuls = kernel->traffic / 2 / layout.tp};
    return {.matmuls = op.part == Part::residual ? hidden * activation_size / split
                                                 : input_share * kernel->traffic};
  }
  if (const auto* shape = std::get_if<AttentionShape>(&op.work)) {
    return {.cheap = job.flash_attention ? Bytes{} : shape->heads * job.seq_len * kept_score,
            .matmuls = (shape->heads + shape->kv_heads) * shape->widths * activation_size};
  }
  if (const auto* experts = std::get_if<RoutedExperts>(&op.work)) {
    const double rows = experts->top_k * expert_group(job.model, layout) / layout.tp / layout.ep;
    const Bytes input = resolved.frozen() ? Bytes{} : weight_size_of(*experts);
    return {.cheap = rows * experts->width * input,
            .matmuls = rows * (hidden * input +
                               (experts->matrices - 1) * experts->width * activation_size)};
  }
  if (const auto* matrix = std::get_if<Convolution>(&op.work))
    return {.cheap = input_count(*matrix) * weight_size_of(*matrix)};
  if (const auto* norm = std::get_if<GroupNorm>(&op.work))
    return {.matmuls = norm->positions * norm->channels * activation_size};
  if (const auto* full = std::get_if<FullAttention>(&op.work))
    return {.matmuls =
                (full->queries + 2 * full->keys) * full->heads * full->head_dim * activation_size};
  return {};
}

void hold_table(Footprint& footprint, const Operator& op, const Gather& table) {
  const Bytes rows = table.rows * table.width / table.ranks * table.value_size;
  const bool on_host = table.source == GatherSource::host;
  (on_host ? footprint.host : footprint.tables) += rows;
  if (!op.frozen) (on_host ? footprint.host : footprint.table_state) += rows;
}

Footprint segment_footprint(const Segment& segment, Recompute recompute,
                            const ResolvedTrainingJob& resolved, const TrainingLayout& layout,
                            const TrainingConstants& c) {
  Footprint footprint;
  Kept kept;
  for (const Operator& op : segment.operators) {
    if (!runs_in_training(op)) continue;
    if (const Gather* table = sharded_table(op)) {
      hold_table(footprint, op, *table);
      continue;
    }
    if (op.frozen) {
      footprint.dense.weights += op.weights;
      continue;
    }
    kept += kept_by(op, resolved, layout);
    // Trained weights are held in 16 bits and narrowed as needed. Frozen ones stay narrow.
    const double trained = resolved.frozen() ? adapter_parameters(op, resolved) : op.parameters;
    Parameters& held =
        std::holds_alternative<RoutedExperts>(op.work) ? footprint.experts : footprint.dense;
    held.trained += trained;
    held.weights += trained * activation_size + (resolved.frozen() ? op.weights : Bytes{});
  }
  const TrainingJob& job = resolved.job;
  const double tokens = 1.0 * layout.micro_batch * job.seq_len / layout.cp;
  const Bytes input = job.model.hidden * activation_size / (job.sequence_parallel ? layout.tp : 1);
  footprint.working = c.activation_share * tokens * (kept.cheap + kept.matmuls);
  footprint.saved =
      recompute == Recompute::none ? footprint.working
      : recompute == Recompute::full
          ? tokens * input
          : tokens * std::max(input, c.activation_share * (1 - c.selective_share) * kept.matmuls);
  return footprint;
}

/// The chunks that a stage's layers fill, when each is as large as the largest.
int filled_chunks(int depth, const TrainingLayout& layout) {
  const int layers = stage_layers(depth, layout.pp);
  return stage_layers(layers, stage_layers(layers, layout.virtual_stages));
}

/// How many micro-batches' worth of a stage's activations are alive at once. A rank runs forward
/// until the first backward pass comes back to it (arXiv 2104.04473, section 2.2).
double in_flight(int position, int batches, int pp, int chunks) {
  const int later_stages = pp - 1 - position;
  if (chunks == 1) return std::min(batches, later_stages + 1);
  return std::min<double>(batches, (2.0 * later_stages + (chunks - 1) * pp + 1) / chunks);
}

}  // namespace

std::vector<Footprint> footprints(const ResolvedTrainingJob& resolved, const Layers& layers,
                                  const TrainingLayout& layout,
                                  const TrainingConstants& constants) {
  std::vector<Footprint> all;
  all.reserve(layers.segments.size());
  for (const Segment& segment : layers.segments) {
    const Recompute recompute = all.size() < layers.input() ? layout.recompute : Recompute::none;
    all.push_back(segment_footprint(segment, recompute, resolved, layout, constants));
  }
  return all;
}

Footprint stage_footprint(const ResolvedTrainingJob& resolved, const StagedGraph& graph,
                          const Stage& stage, const std::vector<Footprint>& segments) {
  const Layers& layers = *graph.layers;
  Footprint sum;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Footprint& segment = segments[i];
    const int count = stage.counts[i];
    if (count == 0) continue;
    sum.dense.weights += count * segment.dense.weights;
    sum.dense.trained += count * segment.dense.trained;
    sum.experts.weights += count * segment.experts.weights;
    sum.experts.trained += count * segment.experts.trained;
    sum.tables += count * segment.tables;
    sum.table_state += count * segment.table_state;
    sum.host += count * segment.host;
    if (i == layers.output()) {
      sum.working += resolved.heads * segment.working;
    } else {
      sum.saved += count * segment.saved;
      sum.working = std::max(sum.working, segment.working);
    }
  }
  if (graph.layout.pp == 1) {
    sum.dense.weights -= layers.tied_table;
    if (!resolved.frozen()) sum.dense.trained -= layers.tied_table / activation_size;
  }
  return sum;
}

Replicas replicas_of(const ResolvedTrainingJob& resolved, const TrainingLayout& layout) {
  const int dense = layout.cp * layout.dp;
  return {.dense = dense, .experts = layout.tp * dense / expert_group(resolved.job.model, layout)};
}

TrainingMemory rank_memory(const ResolvedTrainingJob& resolved, const Footprint& stage,
                           int position, const TrainingLayout& layout,
                           const TrainingDevice& training_device) {
  const int batches = micro_batches(resolved.job.global_batch, layout);
  const int depth = layer_count(resolved.job.model);
  const int chunks = filled_chunks(depth, layout);
  TrainingMemory memory{
      .weights = stage.tables,
      .optimizer = stage.table_state,
      .activations = in_flight(position, batches, layout.pp, chunks) * stage.saved + stage.working,
      .runtime = training_device.constants.runtime_reserve,
      .capacity = training_device.device.capacity,
      .host = stage.host};
  // Of sharded tensors, the layer or chunk in use and the next are whole.
  const double gathered = 2.0 / (layout.pp == 1 ? depth : chunks);
  const auto hold = [&](const Parameters& parameters, double copies) {
    const auto share = [&](Sharding from, double whole) {
      return layout.sharding < from ? 1 : std::min(1.0, 1 / copies + whole);
    };
    memory.weights += share(Sharding::fsdp, gathered) * parameters.weights;
    memory.gradients += share(Sharding::zero2, gathered) * parameters.trained *
                        training_device.constants.gradient_bytes * byte;
    memory.optimizer += share(Sharding::zero1, 0) * parameters.trained * adam_state;
  };
  const Replicas replicas = replicas_of(resolved, layout);
  hold(stage.dense, replicas.dense);
  hold(stage.experts, replicas.experts);
  return memory;
}

TrainingMemory fullest_rank(const ResolvedTrainingJob& resolved, const StagedGraph& graph,
                            const std::vector<Footprint>& segments, const TrainingLayout& layout,
                            const TrainingDevice& training_device) {
  TrainingMemory fullest;
  int position = 0;
  for (const Stage& stage : graph.stages) {
    const TrainingMemory memory =
        rank_memory(resolved, stage_footprint(resolved, graph, stage, segments), position, layout,
                    training_device);
    if (memory.allocated() >= fullest.allocated()) fullest = memory;
    position += stage.copies;
  }
  return fullest;
}

}  // namespace llmsim
