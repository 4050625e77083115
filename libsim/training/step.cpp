#include "training/step.hpp"

#include <algorithm>
#include <cmath>

#include "specs/training_layout.hpp"

namespace llmsim {
namespace {

// Fused Adam reads and writes 12 bytes of state, reads an FP32 gradient and writes a weight.
constexpr Bytes adam_traffic = 30 * byte;

/// Copies of parameters, and where they sit. GPUs are numbered by tp, then cp, dp and pp, so the
/// copies of a slice are a whole tensor-parallel group apart.
struct Copies {
  Parameters parameters;
  Placement group;
};

/// The time on the fabric to keep copies alike, in buckets of one layer. In a round, each chunk of
/// layers is used for as many micro-batches as there are stages.
Time sync_time(const Copies& copies, double buckets, double rounds, Sharding sharding,
               const TrainingDevice& training_device) {
  const auto time = [&](CollectiveKind kind, Bytes size) {
    if (size <= Bytes{}) return Time{};
    return buckets *
           collective_cost({kind, copies.group}, size / buckets, training_device.device).time;
  };
  const Bytes gradients =
      copies.parameters.trained * training_device.constants.reduced_bytes * byte;
  if (sharding == Sharding::none) return time(CollectiveKind::all_reduce, gradients);
  const Time scatter = time(CollectiveKind::reduce_scatter, gradients);
  if (sharding == Sharding::fsdp)
    return rounds * (scatter + 2 * time(CollectiveKind::all_gather, copies.parameters.weights));
  return (sharding == Sharding::zero2 ? rounds : 1) * scatter +
         time(CollectiveKind::all_gather, copies.parameters.trained * activation_size);
}

/// The owner of a parameter updates it. Every holder of a gradient clears it and takes its norm.
Time update_time(const Copies& copies, Sharding sharding, const TrainingDevice& training_device) {
  const double owners = sharding >= Sharding::zero1 ? copies.group.ranks : 1;
  const double holders = sharding >= Sharding::zero2 ? copies.group.ranks : 1;
  const Bytes traffic =
      copies.parameters.trained *
      (adam_traffic / owners + 2 * training_device.constants.gradient_bytes * byte / holders);
  return stream_cost(training_device.constants.optimizer_passes * traffic, {},
                     training_device.device)
      .time;
}

/// One micro-batch's activations, or their gradients, going to the next stage.
Time stage_send(const ResolvedTrainingJob& resolved, const StagedGraph& graph,
                const TrainingLayout& layout, const Device& device) {
  if (layout.pp == 1) return {};
  const double tokens = 1.0 * layout.micro_batch * resolved.job.seq_len / layout.cp / layout.tp;
  return send_cost(tokens * graph.layers->hidden_state, layout.gpus() > device.scale_up.domain,
                   device)
      .time;
}

}  // namespace

LayerCosts layer_costs(const ResolvedTrainingJob& resolved, const Layers& layers,
                       const TrainingLayout& layout, const TrainingDevice& training_device) {
  return {.passes = time_passes(resolved, layers, layout, training_device),
          .footprints = footprints(resolved, layers, layout, training_device.constants)};
}

StepParts step_parts(const ResolvedTrainingJob& resolved, const StagedGraph& graph,
                     const LayerCosts& costs, const TrainingLayout& layout,
                     const TrainingDevice& training_device) {
  const TrainingConstants& c = training_device.constants;
  Passes slowest;
  Time all_stages;
  Footprint largest;
  for (const Stage& stage : graph.stages) {
    Passes passes;
    for (std::size_t i = 0; i < stage.counts.size(); ++i)
      passes.add(costs.passes[i], stage.counts[i]);
    all_stages += stage.copies * passes.total();
    if (passes.total() > slowest.total()) slowest = passes;
    const Footprint held = stage_footprint(resolved, graph, stage, costs.footprints);
    if (held.dense.weights + held.experts.weights > largest.dense.weights + largest.experts.weights)
      largest = held;
  }

  // The slowest stage sets the pace. Filling and draining take one chunk of each of the others.
  const double batches = micro_batches(resolved.job.global_batch, layout);
  const int layers = stage_layers(graph.depth, layout.pp);
  const int chunk = stage_layers(layers, layout.virtual_stages);
  const Time send = stage_send(resolved, graph, layout, training_device.device);
  StepParts parts{
      .compute = batches * slowest.compute,
      .tp_communication = batches * slowest.tp,
      .cp_communication = batches * slowest.cp,
      .ep_communication = batches * slowest.ep,
      .pp_communication =
          batches * exposed(2 * layout.virtual_stages * send, c.pp_exposure, slowest.total()),
      .bubble = (all_stages - slowest.total()) * chunk / layers + 2 * (layout.pp - 1) * send,
  };

  const int domain = training_device.device.scale_up.domain;
  const Replicas replicas = replicas_of(resolved, layout);
  const int expert_stride = layout.tp * replicas.dense / replicas.experts;
  const double rounds = std::ceil(batches / layout.pp);
  Time sync = batches * slowest.tables;
  for (const Copies& copies :
       {Copies{largest.dense, place(replicas.dense, domain, layout.tp)},
        Copies{largest.experts, place(replicas.experts, domain, expert_stride)}}) {
    sync += sync_time(copies, layers, rounds, layout.sharding, training_device);
    parts.optimizer +=
        update_time(copies, layout.sharding, training_device) / resolved.job.kernel_speed;
  }
  // What is sent once a step hides behind the last backward passes and the next forward ones.
  const double beside = layout.sharding >= Sharding::zero2 ? batches
                        : layout.virtual_stages > 1        ? layout.pp
                                                           : 1;
  parts.dp_communication = exposed(sync, c.dp_exposure, beside * slowest.total());
  parts.overhead = batches * slowest.host + resolved.job.step_overhead.value_or(c.step_overhead) +
                   c.jitter * std::log2(layout.gpus()) * parts.compute;
  return parts;
}

}  // namespace llmsim
