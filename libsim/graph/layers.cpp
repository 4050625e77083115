#include <algorithm>
#include <utility>

#include "graph/cost_graph.hpp"
#include "graph/shard.hpp"

namespace llmsim {
namespace {

// Adding the residual and normalising reads two hidden states and writes two.
constexpr double norm_traffic = 4;
// Sampling reads the logits about twice, in FP32.
constexpr double sampling_traffic = 4;

Segment block_segment(const Block& block, const Shard& shard) {
  const bool mixes = !std::holds_alternative<std::monostate>(block.mixer);
  const bool feeds = !std::holds_alternative<std::monostate>(block.feed_forward);
  SegmentBuilder graph;
  const auto reduce = [&] {
    add_tp_collective(graph, "all-reduce", CollectiveKind::custom_all_reduce, shard.hidden, shard);
  };

  graph.then(streaming("norms", norm_traffic * shard.hidden, block.norm_vectors * shard.hidden));
  const SegmentBuilder::Ends normed = graph.ends();
  graph.enter(Part::mixer);
  const Cache cache = add_mixer(graph, block.mixer, shard);
  const SegmentBuilder::Ends mixed = graph.ends();
  if (mixes && feeds && block.parallel) {
    graph.resume(normed);
  } else if (mixes && feeds) {
    reduce();
    graph.enter(Part::residual);
    graph.then(streaming("norms", norm_traffic * shard.hidden));
  }
  graph.enter(Part::feed_forward);
  add_feed_forward(graph, block.feed_forward, shard);
  if (mixes && feeds && block.parallel) graph.join(mixed);
  reduce();
  return graph.finish(cache);
}

Segment input_segment(const Model& model, const Shard& shard) {
  SegmentBuilder graph;
  const double rows = shard.split(model.vocab) + model.learned_positions;
  graph.then(streaming("embedding", 2 * shard.hidden, rows * shard.hidden));
  add_tp_collective(graph, "all-reduce", CollectiveKind::custom_all_reduce, shard.hidden, shard);
  return graph.finish();
}

Segment output_segment(const Model& model, const Shard& shard) {
  SegmentBuilder graph;
  const auto sampled = [&](Operator op) {
    op.tokens = Tokens::sampled;
    graph.then(op);
  };
  graph.then(streaming("norms", norm_traffic * shard.hidden, model.norm_vectors * shard.hidden));
  sampled(projection("output head", shard.hidden, shard.split(model.vocab), {}));
  add_tp_collective(graph, "logits all-gather", CollectiveKind::all_gather, model.vocab, shard,
                    Tokens::sampled);
  sampled(streaming("sampling", sampling_traffic * model.vocab));
  return graph.finish();
}

/// The block of each layer: leading ones first, then the other kinds spread evenly.
std::vector<std::size_t> layer_order(const Model& model) {
  std::vector<std::pair<double, std::size_t>> depths;
  for (std::size_t kind = 0; kind < model.blocks.size(); ++kind) {
    const Block& block = model.blocks[kind];
    for (int i = 0; i < block.count; ++i) {
      depths.emplace_back(block.leading ? -1 : (i + 0.5) / block.count, kind);
    }
  }
  std::ranges::sort(depths);
  std::vector<std::size_t> order;
  order.reserve(depths.size());
  for (const auto& [depth, kind] : depths) order.push_back(kind);
  return order;
}

/// The input and output of a layer's widest operator, beside the residual and its normed copy.
Bytes live_activations(const Layers& layers, const Layout& layout, double hidden) {
  double widest = 0;
  for (std::size_t i = 0; i < layers.input(); ++i) {
    for (const Operator& op : layers.segments[i].operators) {
      if (const auto* matmul = std::get_if<Matmul>(&op.work);
          matmul && op.tokens != Tokens::decoding) {
        widest = std::max(widest, matmul->inputs + matmul->outputs);
      } else if (const auto* experts = std::get_if<RoutedExperts>(&op.work)) {
        const double rows = experts->top_k * layout.attention_dp / experts->ranks;
        widest = std::max(widest, rows * (2 * hidden + experts->matrices * experts->width));
      }
    }
  }
  return (2 * hidden + widest) * activation_size;
}

}  // namespace

std::shared_ptr<const Layers> build_layers(const Model& model, const Precision& precision,
                                           const Layout& layout, int domain) {
  const Shard shard{.hidden = static_cast<double>(model.hidden),
                    .precision = precision,
                    .layout = layout,
                    .domain = domain};
  Layers layers{.hidden_state = shard.hidden * activation_size};
  layers.segments.reserve(model.blocks.size() + 2);
  for (const Block& block : model.blocks) layers.segments.push_back(block_segment(block, shard));
  layers.segments.push_back(input_segment(model, shard));
  layers.segments.push_back(output_segment(model, shard));
  if (model.tied_embeddings) layers.tied_table = shard.split(model.vocab) * layers.hidden_state;
  layers.activations = live_activations(layers, layout, shard.hidden);
  layers.order = layer_order(model);
  layers.program = Program(layers.segments);
  return std::make_shared<const Layers>(std::move(layers));
}

}  // namespace llmsim
