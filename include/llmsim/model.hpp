#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "llmsim/catalogue.hpp"
#include "llmsim/operator.hpp"
#include "llmsim/precision.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// Which attention projections add a bias.
enum class AttentionBias : std::uint8_t { none, qkv, all };

/// Learned norms on queries and keys: one vector that the heads share, or one over all heads.
enum class QkNorm : std::uint8_t { none, head, layer };

/// The scorer of sparse attention, which picks the `top_k` tokens that a query attends to.
struct Indexer {
  int heads = 0;
  int head_dim = 0;
  int top_k = 0;
  bool shared = false;  ///< An earlier layer's choice is used, so there are no weights and no keys.

  friend bool operator==(const Indexer&, const Indexer&) = default;
};

/// Multi-head, grouped-query or multi-query attention.
struct Attention {
  int heads = 0;
  int kv_heads = 0;
  int head_dim = 0;
  std::optional<int> window;  ///< The most tokens that a query sees.
  bool chunked = false;       ///< The window restarts at its own multiples, instead of sliding.
  bool output_gate = false;   ///< A second query-sized projection gates the output.
  bool sinks = false;         ///< One learned logit a head.
  AttentionBias bias = AttentionBias::none;
  QkNorm qk_norm = QkNorm::none;
  std::optional<int> v_dim;     ///< The width of a value head. Empty is `head_dim`.
  bool head_gate = false;       ///< One projected scalar gates each head's output.
  bool keys_as_values = false;  ///< One matrix makes both, though both are cached.
  bool shared_cache = false;  ///< An earlier layer's keys and values are read; it has none itself.
  std::optional<Indexer> indexer;

  friend bool operator==(const Attention&, const Attention&) = default;
};

/// Multi-head latent attention: all heads share one cached vector of `kv_rank + rope_dim`.
struct LatentAttention {
  int heads = 0;
  std::optional<int> q_rank;  ///< Empty when queries are projected in one step.
  int kv_rank = 0;
  int nope_dim = 0;
  int rope_dim = 0;
  int v_dim = 0;
  std::optional<Indexer> indexer;
  bool output_gate = false;   ///< An output-sized projection gates the output.
  std::optional<int> window;  ///< The most tokens that a query sees.

  friend bool operator==(const LatentAttention&, const LatentAttention&) = default;
};

/// Attention in which one cached vector is the key and the value of all heads. It sees a window of
/// tokens, and one pooled vector for each `ratio` tokens of the whole context.
struct CompressedAttention {
  int heads = 0;
  int head_dim = 0;
  int rope_dim = 0;  ///< The part of `head_dim` that stays 16-bit in a narrow cache.
  int q_rank = 0;
  int output_groups = 0;  ///< Of heads, each projected to `output_rank` before the hidden size.
  int output_rank = 0;
  int window = 0;
  int ratio = 0;  ///< 0 keeps the window alone.
  /// Picks among the pooled vectors, which then pool twice `ratio` tokens and overlap.
  std::optional<Indexer> indexer;

  friend bool operator==(const CompressedAttention&, const CompressedAttention&) = default;
};

/// The update rule of a recurrent mixer.
enum class Recurrence : std::uint8_t {
  gated_delta,
  mamba2,
  kimi_delta,  ///< The delta rule with a low-rank forget gate for each channel.
  lightning,   ///< A fixed decay, and no convolution.
};

/// Linear attention or a state-space layer: a fixed state of `heads x head_dim x state_dim`.
struct Recurrent {
  Recurrence rule = Recurrence::gated_delta;
  int heads = 0;      ///< Value heads.
  int head_dim = 0;   ///< The width of a value head.
  int key_heads = 0;  ///< Mamba's groups.
  int state_dim = 0;  ///< The width of a key head.
  int conv_kernel = 4;
  bool low_rank_gate = false;  ///< The output gate passes through `head_dim` values.

  friend bool operator==(const Recurrent&, const Recurrent&) = default;
};

/// A dense feed-forward layer.
struct Mlp {
  int width = 0;
  bool gated = true;  ///< Three matrices instead of two.
  bool bias = false;

  friend bool operator==(const Mlp&, const Mlp&) = default;
};

/// A mixture of experts.
struct Experts {
  int count = 0;
  int top_k = 0;
  int width = 0;
  bool gated = true;         ///< Three matrices instead of two.
  bool bias = false;         ///< In the experts and the router.
  int shared_width = 0;      ///< The summed width of the experts that every token passes through.
  bool shared_gate = false;  ///< A learned scalar gate on the shared experts.
  /// The width that routed experts read and write, between one projection down and one up. Empty is
  /// the hidden size.
  std::optional<int> latent;
  int zero_count = 0;  ///< Further experts that the router may pick, which return their input.
  bool scaled_router = false;  ///< Learned scales on the router's inputs and outputs.

  friend bool operator==(const Experts&, const Experts&) = default;
};

/// What mixes tokens in a block, if anything does.
using Mixer =
    std::variant<std::monostate, Attention, LatentAttention, Recurrent, CompressedAttention>;

/// What transforms each token in a block, if anything does.
using FeedForward = std::variant<std::monostate, Mlp, Experts>;

/// How a checkpoint stores one part of some layers, where that is not as `Model::checkpoint` says.
struct StoredAs {
  Format format;  ///< Of most of the part's weights, and of its arithmetic.
  /// The mean for a weight, scales included, where the part's matrices differ.
  std::optional<double> bits;

  friend bool operator==(const StoredAs&, const StoredAs&) = default;
};

/// An operator that a model lists, with its sizes for one sample.
struct ListedOperator {
  std::string name;
  /// A Convolution, GroupNorm, FullAttention, Gather or Elementwise. An empty encoding is the
  /// training precision, and the layout gives a table its ranks.
  Work work;
  double vectors = 0;   ///< 16-bit parameters beside the work's own, such as biases.
  bool frozen = false;  ///< Training only runs it forward. A frozen table is data, not parameters.

  friend bool operator==(const ListedOperator&, const ListedOperator&) = default;
};

/// One kind of layer, and how many of them the model has.
struct Block {
  int count = 1;
  Mixer mixer;
  FeedForward feed_forward;
  bool parallel = false;  ///< Both halves read the same input, so one reduction serves both.
  /// These layers come first. The other kinds are taken to alternate evenly through the depth.
  bool leading = false;
  int norm_vectors = 2;  ///< Learned vectors of the hidden size; a norm with a bias has two.
  std::optional<StoredAs> mixer_format;
  std::optional<StoredAs> feed_forward_format;  ///< Of the dense layer or of the routed experts.
  std::optional<StoredAs> shared_format;        ///< Of the shared experts.
  std::vector<ListedOperator> operators;  ///< Run one after another, in place of all but `count`.

  friend bool operator==(const Block&, const Block&) = default;
};

/// A table in each layer, whose row for the token is gated into the hidden state.
struct LayerEmbeddings {
  int vocab = 0;
  int width = 0;

  friend bool operator==(const LayerEmbeddings&, const LayerEmbeddings&) = default;
};

/// A transformer over the square patches of an image.
struct VisionTower {
  int layers = 0;
  int hidden = 0;
  int mlp_width = 0;
  bool gated = false;
  int patch = 0;  ///< Pixels along a side.
  int merge = 1;  ///< Patches along the side of one token of the language model.
  /// The side, in pixels, of the tiles to which an image is scaled. Empty keeps its own size.
  std::optional<int> tile;
  int max_tiles = 1;  ///< Where an image takes several, one more holds all of it.

  friend bool operator==(const VisionTower&, const VisionTower&) = default;
};

/// A decoder-only language model, or any network whose blocks all list their operators. That kind
/// has only its blocks and its texts, and can only be trained.
struct Model {
  std::string name;
  std::string source;      ///< Where the shape comes from.
  std::string assumption;  ///< What is assumed of a shape that was never published; else empty.
  int hidden = 0;
  int vocab = 0;
  bool tied_embeddings = false;
  int learned_positions = 0;  ///< Rows of a position table.
  int norm_vectors = 1;       ///< As in Block, for the norms outside the blocks.
  std::optional<int> max_context;
  int mtp_layers = 0;  ///< Multi-token prediction layers; not counted as parameters.
  std::vector<Block> blocks;

  Precision checkpoint;           ///< The formats of the released weights.
  bool block_scaled_fp8 = false;  ///< Its FP8 release uses `fp8-block`, so `fp8` means that.
  bool narrow_attention = false;  ///< Weights below 8 bits include attention, despite experts.

  std::vector<std::string> warnings;  ///< What the reader assumed, or was told to pass over.

  std::optional<LayerEmbeddings> layer_embeddings;
  int residual_streams = 1;  ///< Copies of the hidden state, which each half of a layer mixes.
  /// Each half of a layer attends to one earlier hidden state for each so many layers. 0 for none.
  int residual_block = 0;
  std::optional<Format> head_format;  ///< Of an untied output head. Empty is 16-bit.
  /// Of vision and audio encoders. They take 16 bits each when served, and are not counted as the
  /// model's parameters.
  std::int64_t tower_params = 0;
  std::optional<VisionTower> vision;  ///< Empty unless it reads images.

  friend bool operator==(const Model&, const Model&) = default;
};

/// Reads a catalogue name, a model file, a Hugging Face `config.json` or a folder that holds one,
/// and applies the `model.` settings. Throws InputError, also for a config's keys that may change
/// the cost and are not understood, unless the setting `model.ignore_keys` lists them.
[[nodiscard]] Model load_model(const std::string& name_or_path, const Settings& settings = {});

/// The text of a model file that `load_model` reads back as the same model.
[[nodiscard]] std::string to_yaml(const Model& model);

/// The format of each part of `model` under `choice`.
[[nodiscard]] Precision resolve_precision(const Model& model, const PrecisionChoice& choice);

/// The size of a model.
struct ModelSummary {
  int layers = 0;
  std::int64_t total_params = 0;  ///< A tied table counts once.
  /// The total, less the routed experts that a token skips, and less sharded tables.
  std::int64_t active_params = 0;
  Precision precision;
  Bytes weights;          ///< Scales included.
  Bytes kv_per_sequence;  ///< KV cache and recurrent state. A window holds no more than itself.
  Bytes kv_per_sequence_per_gpu;       ///< On the fullest of `tp` ranks.
  Bytes tower_weights;                 ///< Of vision and audio encoders, beside `weights`.
  std::optional<Flops> forward_flops;  ///< Of one sample. Empty unless the model lists operators.
};

/// Counts parameters and bytes, for one sequence of `context` tokens. Throws InputError.
[[nodiscard]] ModelSummary summarize(const Model& model, const PrecisionChoice& choice = {},
                                     int context = 1, int tp = 1);

}  // namespace llmsim
