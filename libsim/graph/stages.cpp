#include "graph/stages.hpp"

#include <algorithm>
#include <utility>

#include "graph/tariff.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

std::vector<Stage> cut_stages(const Layers& layers, int pp) {
  const auto depth = static_cast<int>(layers.order.size());
  std::vector<Stage> stages;
  stages.reserve(static_cast<std::size_t>(std::min(pp, 4)));
  decltype(Stage::counts) counts;
  auto next = layers.order.begin();
  for (int stage = 0; stage < pp; ++stage) {
    // The spare layers go to the first stages, since the last one also has the output head.
    counts.assign(layers.segments.size(), 0);
    for (int left = depth / pp + (stage < depth % pp ? 1 : 0); left > 0; --left) ++counts[*next++];
    counts[layers.input()] = stage == 0 ? 1 : 0;
    counts[layers.output()] = stage == pp - 1 ? 1 : 0;
    const auto twin = std::ranges::find(stages, counts, &Stage::counts);
    if (twin == stages.end()) {
      stages.push_back({.counts = counts});
    } else {
      ++twin->copies;
    }
  }
  for (Stage& stage : stages) {
    for (std::size_t i = 0; i < stage.counts.size(); ++i) {
      stage.weights += stage.counts[i] * layers.sums[i].weights;
      stage.loaded += stage.counts[i] * layers.sums[i].padding;
    }
    if (pp == 1) stage.weights -= layers.tied_table;
    stage.loaded += stage.weights + stage.counts[layers.input()] * layers.towers;
  }
  return stages;
}

/// Stages are packed whole into domains.
int remote_handoffs(const Layout& layout, int domain) {
  const int stages_per_domain = std::max(1, domain / layout.stage_gpus());
  return (layout.pp - 1) / stages_per_domain;
}

const Tariff* tariff_on(const StagedGraph& graph, const Device& device) {
  return graph.tariff && graph.tariff->is_for(graph.layers->program, device) ? graph.tariff.get()
                                                                             : nullptr;
}

SegmentTimes segment_times(const StagedGraph& graph, const Batch& batch, const Device& device) {
  return graph.layers->program.run(on_one_gpu(batch, graph.layout), graph.layout.overlap, device,
                                   tariff_on(graph, device));
}

Cost handoffs_by(const HandoffCurves& curves, const StagedGraph& graph, const Batch& batch) {
  const double tokens = on_one_gpu(batch, graph.layout).tokens();
  const int handoffs = graph.layout.pp - 1;
  const Line& slowest = graph.remote_handoffs > 0 ? curves.remote : curves.local;
  return {graph.remote_handoffs * curves.remote.at(tokens) +
              (handoffs - graph.remote_handoffs) * curves.local.at(tokens) +
              handoffs * curves.gather.at(tokens).time,
          transfer_cost(slowest.fixed, tokens * slowest.each).bound};
}

StepTime pipelined(const StagedGraph& graph, const SegmentTimes& times, Time handoffs) {
  StepTime step{.latency = handoffs};
  for (const Stage& stage : graph.stages) {
    Time time;
    for (std::size_t i = 0; i < stage.counts.size(); ++i) time += stage.counts[i] * times[i];
    step.latency += stage.copies * time;
    step.pace = std::max(step.pace, time);
  }
  step.pace += handoffs / std::max(1, graph.layout.pp - 1);
  return step;
}

}  // namespace

StagedGraph build_graph(std::shared_ptr<const Layers> layers, const Layout& layout, int domain) {
  StagedGraph graph{.layout = layout,
                    .domain = domain,
                    .depth = static_cast<int>(layers->order.size()),
                    .stages = cut_stages(*layers, layout.pp),
                    .remote_handoffs = remote_handoffs(layout, domain)};
  for (std::size_t i = 0; i < layers->input(); ++i) {
    const int count = repeats(graph, i);
    graph.operators += count * layers->sums[i].operators;
    graph.expert_layers += count * layers->sums[i].expert_operators;
  }
  graph.layers = std::move(layers);
  return graph;
}

StagedGraph build_graph(const Model& model, const Precision& precision, const Layout& layout,
                        int domain) {
  return build_graph(build_layers(model, precision, layout, domain), layout, domain);
}

std::shared_ptr<const Tariff> tariff_of(const StagedGraph& graph, const Device& device) {
  const Layers& layers = *graph.layers;
  return std::make_shared<const Tariff>(
      layers.program, handoff_curves(layers.hidden_state, graph.layout.tp, device), device);
}

Cost handoff_cost(const StagedGraph& graph, const Batch& batch, const Device& device) {
  if (graph.layout.pp == 1 || device.weights_only) return {};
  if (const Tariff* tariff = tariff_on(graph, device))
    return handoffs_by(tariff->handoff(), graph, batch);
  return handoffs_by(handoff_curves(graph.layers->hidden_state, graph.layout.tp, device), graph,
                     batch);
}

const SegmentTimes& SegmentMemo::times(const StagedGraph& graph, const Batch& batch,
                                       const Device& device) {
  const bool overlap = graph.layout.overlap;
  for (const Entry& entry : entries_) {
    if (entry.overlap == overlap && entry.batch == batch) return entry.times;
  }
  return entries_.emplace_back(Entry{batch, overlap, segment_times(graph, batch, device)}).times;
}

StepTime step_time(const StagedGraph& graph, const Batch& batch, const Device& device,
                   SegmentMemo* memo) {
  if (device.weights_only) {
    StepTime step;
    for (const Stage& stage : graph.stages)
      step.latency += stage.copies * stage.weights / device.hbm;
    // A batch costs the same at any size, so none need wait behind another at an uneven stage.
    step.pace = step.latency / graph.layout.pp;
    return step;
  }

  const Time handoffs = handoff_cost(graph, batch, device).time;
  if (memo != nullptr) return pipelined(graph, memo->times(graph, batch, device), handoffs);
  return pipelined(graph, segment_times(graph, batch, device), handoffs);
}

Bytes cache_size(const StagedGraph& graph, const Stage& stage, double context,
                 double beyond_window) {
  Bytes size;
  for (std::size_t i = 0; i < stage.counts.size(); ++i) {
    if (stage.counts[i] > 0)
      size += stage.counts[i] * graph.layers->segments[i].cache_at(context, beyond_window);
  }
  return size;
}

int repeats(const StagedGraph& graph, std::size_t segment) {
  int count = 0;
  for (const Stage& stage : graph.stages) count += stage.copies * stage.counts[segment];
  return count;
}

}  // namespace llmsim
