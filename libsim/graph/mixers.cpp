#include "graph/shard.hpp"

namespace llmsim {
namespace {

constexpr Bytes state_size = 4 * byte;  // Engines keep a recurrent state in FP32.
constexpr double scan_chunk = 64;       // Prompts are scanned in chunks, each a small attention.

void add_attention(SegmentBuilder& graph, const AttentionShape& decode,
                   const AttentionShape& prefill) {
  graph.then({.name = "decode attention", .work = decode, .tokens = Tokens::decoding});
  graph.then({.name = "prefill attention", .work = prefill, .tokens = Tokens::prompts});
}

Cache add(SegmentBuilder& /*graph*/, std::monostate /*none*/, const Shard& /*shard*/) { return {}; }

Cache add(SegmentBuilder& graph, const Attention& mixer, const Shard& shard) {
  const Format format = shard.precision.attention;
  const double heads = shard.split(mixer.heads);
  const double kv_heads = shard.split(mixer.kv_heads);
  const double queries = heads * mixer.head_dim;
  const double keys = kv_heads * mixer.head_dim;

  const double outputs = (mixer.output_gate ? 2 : 1) * queries + 2 * keys;
  const double bias = mixer.bias == AttentionBias::none ? 0 : outputs;
  graph.then(projection("qkv projection", shard.hidden, outputs, format,
                        bias + (mixer.sinks ? heads : 0)));
  if (mixer.qk_norm != QkNorm::none) {
    const double vectors = mixer.qk_norm == QkNorm::head ? 2 * mixer.head_dim : queries + keys;
    graph.then(streaming("norms", 2 * (queries + keys), vectors));
  }

  AttentionShape shape{.heads = heads,
                       .kv_heads = kv_heads,
                       .widths = 2.0 * mixer.head_dim,
                       .cache = 2 * keys * value_size(shard.precision.kv_cache),
                       .chunked = mixer.chunked};
  if (mixer.window) shape.window = *mixer.window;
  add_attention(graph, shape, shape);

  if (mixer.output_gate) graph.then(streaming("activations", 3 * queries));
  graph.then(projection("output projection", queries, shard.hidden, format,
                        mixer.bias == AttentionBias::all ? shard.hidden : 0));
  return {.per_token = shape.cache, .window = shape.window};
}

/// Every rank scores all cached tokens with the whole indexer. Returns its cache for a token.
Bytes add_indexer(SegmentBuilder& graph, const Indexer& indexer, double query_inputs,
                  const Shard& shard) {
  const Format format = shard.precision.attention;
  const double queries = static_cast<double>(indexer.heads) * indexer.head_dim;
  graph.then(projection("indexer", query_inputs, queries, format));
  graph.then(projection("indexer", shard.hidden, indexer.head_dim + indexer.heads, format,
                        2.0 * indexer.head_dim));
  graph.then(streaming("indexer", 3 * queries, 0, 4));  // Norm, rotation, quantisation and top-k.
  const AttentionShape scores{.heads = static_cast<double>(indexer.heads),
                              .kv_heads = 1,
                              .widths = static_cast<double>(indexer.head_dim),
                              .cache = indexer.head_dim * value_size(shard.precision.kv_cache),
                              .latent = true};
  graph.then({.name = "indexer", .work = scores, .tokens = Tokens::decoding});
  graph.then({.name = "indexer", .work = scores, .tokens = Tokens::prompts});
  return scores.cache;
}

/// One half of the key-value expansion, folded into the queries or applied to the outputs. The
/// weights are those of the expansion, and are counted there.
Operator absorption(double inputs, double outputs, Format format, Tokens tokens) {
  return {.name = "latent absorption",
          .work = projection({}, inputs, outputs, format).work,
          .tokens = tokens};
}

Cache add(SegmentBuilder& graph, const LatentAttention& mixer, const Shard& shard) {
  const Format format = shard.precision.attention;
  const double heads = shard.split(mixer.heads);
  const double latent = mixer.kv_rank + mixer.rope_dim;
  const double queries = heads * (mixer.nope_dim + mixer.rope_dim);
  const double q_rank = mixer.q_rank.value_or(0);

  // Every rank computes, holds and reads the whole latent: tensor parallelism splits only heads.
  graph.then(projection("qkv projection", shard.hidden, latent + (mixer.q_rank ? q_rank : queries),
                        format));
  graph.then(streaming("norms", 2 * (q_rank + latent), q_rank + mixer.kv_rank, 2));
  if (mixer.q_rank) graph.then(projection("qkv projection", q_rank, queries, format));

  // Decode attends to the latent itself. Prefill expands it into heads, unless attention is sparse.
  AttentionShape absorbed{.heads = heads,
                          .kv_heads = 1,
                          .widths = latent + mixer.kv_rank,
                          .cache = latent * value_size(shard.precision.kv_cache),
                          .latent = true};
  AttentionShape expanded = absorbed;
  expanded.kv_heads = heads;
  expanded.widths = mixer.nope_dim + mixer.rope_dim + mixer.v_dim;
  Operator expansion =
      projection("latent expansion", mixer.kv_rank, heads * (mixer.nope_dim + mixer.v_dim), format);
  expansion.tokens = mixer.indexer ? Tokens::prompts : Tokens::prompt_keys;

  Cache cache{.per_token = absorbed.cache};
  if (mixer.indexer) {
    cache.per_token +=
        add_indexer(graph, *mixer.indexer, mixer.q_rank ? q_rank : shard.hidden, shard);
    absorbed.window = mixer.indexer->top_k;
  }
  graph.then(expansion);
  graph.then(absorption(mixer.nope_dim, heads * mixer.kv_rank, format, Tokens::decoding));
  add_attention(graph, absorbed, mixer.indexer ? absorbed : expanded);
  graph.then(absorption(mixer.kv_rank, heads * mixer.v_dim, format, Tokens::decoding));
  graph.then(projection("output projection", heads * mixer.v_dim, shard.hidden, format));
  return cache;
}

Cache add(SegmentBuilder& graph, const Recurrent& mixer, const Shard& shard) {
  const Format format = shard.precision.attention;
  const bool mamba = mixer.rule == Recurrence::mamba2;
  const double heads = shard.split(mixer.heads);
  const double values = heads * mixer.head_dim;
  const double convolved = values + 2 * shard.split(mixer.key_heads) * mixer.state_dim;

  // Beside the convolved part come an output gate, and one or two scalars a head for the update.
  graph.then(projection("qkv projection", shard.hidden,
                        convolved + values + (mamba ? 1 : 2) * heads, format));
  graph.then(streaming("recurrent scan", 2 * convolved,
                       convolved * (mixer.conv_kernel + (mamba ? 1 : 0))));

  // A token writes the state and reads it; the delta rule reads it once more to correct it.
  const double cells = values * mixer.state_dim;
  const double products =
      (mamba ? 2 : 3) * (cells + scan_chunk * heads * (mixer.head_dim + mixer.state_dim) / 2);
  const Scan scan{.state = cells * state_size, .work = 2 * products * flop};
  graph.then({.name = "recurrent scan", .work = scan});

  graph.then(
      streaming("norms", 3 * values, mamba ? values + 3 * heads : mixer.head_dim + 2 * heads));
  graph.then(projection("output projection", values, shard.hidden, format));
  return {.state = scan.state + convolved * (mixer.conv_kernel - 1) * activation_size};
}

}  // namespace

Cache add_mixer(SegmentBuilder& graph, const Mixer& mixer, const Shard& shard) {
  return std::visit([&](const auto& kind) { return add(graph, kind, shard); }, mixer);
}

}  // namespace llmsim
