#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "graph/shard.hpp"
#include "graph/stages.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

// Adding the residual and normalising reads two hidden states and writes two.
constexpr double norm_traffic = 4;
// Sampling reads the logits about twice, in FP32.
constexpr double sampling_traffic = 4;

/// The hidden states that a token carries from one layer to the next, at the most.
double live_states(const Model& model) {
  const int blocks = model.residual_block > 0 ? layer_count(model) / model.residual_block : 0;
  return model.residual_streams + blocks;
}

/// Makes one hidden state of several: of parallel streams, with `mixes` learned weights of each
/// (arXiv 2512.24880), or of those of earlier blocks of layers, half of which exist on average.
void add_residual_mixing(SegmentBuilder& graph, const Model& model, double mixes, double scales) {
  constexpr std::string_view name = "residual mixing";
  const double hidden = model.hidden;
  if (const double streams = model.residual_streams; streams > 1) {
    graph.then(projection(name, streams * hidden, streams * mixes, {}, streams * mixes + scales));
    graph.then(streaming(name, (3 * streams + 2) * hidden, 0, 2));
  }
  if (model.residual_block > 0)
    graph.then(streaming(name, (live_states(model) / 2 + 2) * hidden, 2 * hidden));
}

/// Looks up the token's row, adds a projection of its embedding, and gates that into the state.
void add_layer_embedding(SegmentBuilder& graph, const LayerEmbeddings& table, const Shard& shard) {
  constexpr std::string_view name = "layer embedding";
  graph.enter(Part::residual);
  graph.then(streaming(name, 2.0 * table.width, shard.split(table.vocab) * table.width));
  graph.then(projection(name, shard.hidden, 2.0 * table.width, {}));
  graph.then(projection(name, table.width, shard.hidden, {}));
  graph.then(streaming(name, norm_traffic * shard.hidden, shard.hidden));
}

Shard with_formats(Shard shard, const Block& block, const Precision& precision) {
  const bool dense = precision.mixed_dense;
  shard.mixer = weight_type(precision.attention, dense, block.mixer_format);
  shard.feed_forward =
      std::holds_alternative<Experts>(block.feed_forward)
          ? weight_type(precision.experts, precision.mixed_experts, block.feed_forward_format)
          : weight_type(precision.mlp, dense, block.feed_forward_format);
  shard.shared_experts = weight_type(precision.shared_experts, dense, block.shared_format);
  return shard;
}

Segment block_segment(const Model& model, const Block& block, const Shard& shard) {
  const bool mixes = !std::holds_alternative<std::monostate>(block.mixer);
  const bool feeds = !std::holds_alternative<std::monostate>(block.feed_forward);
  SegmentBuilder graph;
  const auto reduce = [&] {
    add_tp_collective(graph, "all-reduce", CollectiveKind::custom_all_reduce, shard.hidden, shard);
  };

  const auto mix = [&] { add_residual_mixing(graph, model, model.residual_streams + 2, 3); };

  mix();
  graph.then(streaming("norms", norm_traffic * shard.hidden, block.norm_vectors * shard.hidden));
  const SegmentBuilder::Ends normed = graph.ends();
  graph.enter(Part::mixer);
  add_mixer(graph, block.mixer, shard);
  const SegmentBuilder::Ends mixed = graph.ends();
  if (mixes && feeds && block.parallel) {
    graph.resume(normed);
  } else if (mixes && feeds) {
    reduce();
    graph.enter(Part::residual);
    mix();
    graph.then(streaming("norms", norm_traffic * shard.hidden));
  }
  graph.enter(Part::feed_forward);
  add_feed_forward(graph, block.feed_forward, shard);
  if (mixes && feeds && block.parallel) graph.join(mixed);
  reduce();
  if (model.layer_embeddings) add_layer_embedding(graph, *model.layer_embeddings, shard);
  return graph.finish();
}

Segment input_segment(const Model& model, const Shard& shard) {
  SegmentBuilder graph(2);
  const double rows = shard.split(model.vocab) + model.learned_positions;
  const double norm = model.layer_embeddings ? model.layer_embeddings->width : 0;
  graph.then(streaming("embedding", 2 * shard.hidden, rows * shard.hidden + norm));
  add_tp_collective(graph, "all-reduce", CollectiveKind::custom_all_reduce, shard.hidden, shard);
  return graph.finish();
}

Segment output_segment(const Model& model, WeightType head, const Shard& shard) {
  SegmentBuilder graph(4);
  const auto sampled = [&](Operator op) {
    op.tokens = Tokens::sampled;
    graph.then(std::move(op));
  };
  add_residual_mixing(graph, model, 1, 1);
  graph.then(streaming("norms", norm_traffic * shard.hidden, model.norm_vectors * shard.hidden));
  sampled(projection("output head", shard.hidden, shard.split(model.vocab), head));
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
Bytes live_activations(const Layers& layers) {
  double widest = 0;
  for (std::size_t i = 0; i < layers.input(); ++i) {
    for (const Operator& op : layers.segments[i].operators) {
      if (const auto* matmul = std::get_if<Matmul>(&op.work);
          matmul && op.tokens != Tokens::decoding) {
        widest = std::max(widest, matmul->inputs + matmul->outputs);
      } else if (const auto* experts = std::get_if<RoutedExperts>(&op.work)) {
        const double rows = experts->top_k * layers.attention_dp / experts->ranks;
        widest =
            std::max(widest, rows * (2 * experts->hidden + experts->matrices * experts->width));
      }
    }
  }
  return layers.residuals + widest * activation_size;
}

SegmentSums sums_of(const Segment& segment) {
  const auto padded = [](double size, double tile) { return std::ceil(size / tile) * tile / size; };
  SegmentSums sums{.weights = segment.weights(),
                   .operators = static_cast<int>(segment.operators.size())};
  for (const Operator& op : segment.operators) {
    const auto* experts = std::get_if<RoutedExperts>(&op.work);
    if (experts == nullptr) continue;
    ++sums.expert_operators;
    // Engines pad MXFP4 experts to whole tiles of their kernels. These sizes give the weights that
    // vLLM logs for gpt-oss on H100 and A100.
    if (experts->encoding == Encoding::mxfp4)
      sums.padding += (padded(experts->hidden, 256) * padded(experts->width, 64) - 1) * op.weights;
  }
  return sums;
}

}  // namespace

std::vector<std::size_t> Layers::running_order() const {
  std::vector<std::size_t> kinds(segments.size());
  std::iota(kinds.begin() + 1, kinds.end(), 0);
  kinds.front() = input();
  kinds.back() = output();
  return kinds;
}

std::shared_ptr<const Layers> build_layers(const Model& model, const Precision& precision,
                                           const Layout& layout, int domain, Detail detail) {
  const Shard shard{.hidden = static_cast<double>(model.hidden),
                    .layout = layout,
                    .domain = domain,
                    .kv_cache = precision.kv_cache};
  const Bytes row = shard.hidden * activation_size;
  const bool narrow_head = precision.mixed_dense && !model.tied_embeddings;
  Layers layers{.hidden_state = live_states(model) * row,
                .residuals = (1 + live_states(model)) * row,
                .attention_dp = layout.attention_dp * layout.prefill_cp};
  layers.segments.reserve(model.blocks.size() + 2);
  for (const Block& block : model.blocks)
    layers.segments.push_back(block_segment(model, block, with_formats(shard, block, precision)));
  layers.segments.push_back(input_segment(model, shard));
  layers.segments.push_back(output_segment(
      model, weight_type(narrow_head ? model.head_format.value_or(Format{}) : Format{}), shard));
  if (model.tied_embeddings) layers.tied_table = shard.split(model.vocab) * row;
  layers.towers = static_cast<double>(model.tower_params) / layout.tp * activation_size;
  layers.vocab = model.vocab;
  layers.order = layer_order(model);
  return compiled(std::move(layers), detail);
}

std::shared_ptr<const Layers> compiled(Layers layers, Detail detail) {
  layers.activations = live_activations(layers);
  layers.program = Program(layers.segments);
  layers.sums.resize(layers.segments.size());
  std::ranges::transform(layers.segments, layers.sums.begin(), sums_of);
  if (detail == Detail::sums) {
    for (Segment& segment : layers.segments) segment.operators = std::vector<Operator>();
  }
  return std::make_shared<const Layers>(std::move(layers));
}

}  // namespace llmsim
