#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "llmsim/operator_time.hpp"
#include "llmsim/precision.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

// The parts of a cost graph. Every size is that of one GPU, in one layer.

/// Activations [tokens, inputs] times weights [inputs, outputs], on one GPU.
struct Matmul {
  double inputs = 0;
  double outputs = 0;
  /// Of the weights. Empty takes that of the nearest matrix in the layer.
  std::optional<Encoding> encoding;
  /// Of one weight, scales included. Empty follows the encoding.
  std::optional<Bytes> weight_size;
  bool shared = false;  ///< Another operator holds the weights.

  friend bool operator==(const Matmul&, const Matmul&) = default;
};

/// Kernels that only stream activations: norms, activation functions, lookups and sampling.
struct Elementwise {
  Bytes traffic;       ///< Read and written for each token.
  double kernels = 1;  ///< Each has a fixed cost; 0 if the work is fused into a neighbour.

  friend bool operator==(const Elementwise&, const Elementwise&) = default;
};

/// Attention's scores and weighted sums on one GPU, without the projections around them. An
/// operator that does this for decoding tokens also holds the KV cache.
struct AttentionShape {
  double heads = 0;
  double kv_heads = 0;
  double widths = 0;  ///< A head's query width plus its value width.
  /// The size of one cached key and its value. Empty is `kv_heads x widths` in the cache's format.
  std::optional<Bytes> cache;
  std::optional<double> window;  ///< The most keys that are kept. Empty keeps all.
  std::optional<double> top_k;   ///< The most of those that a query reads. Empty reads all.
  bool chunked = false;          ///< The window restarts at its own multiples, instead of sliding.
  bool latent = false;           ///< It runs on the kernels for latent attention.
  double density = 1;            ///< Keys for each token of context; below 1 if tokens are pooled.
  double recent = 0;             ///< The latest tokens, which are kept and read as well.
  bool shared = false;           ///< Another operator holds the cache.

  friend bool operator==(const AttentionShape&, const AttentionShape&) = default;
};

/// The state update of a recurrent mixer on one GPU.
struct Scan {
  Bytes state;  ///< For each sequence.
  Flops work;   ///< For each token.
  Bytes kept;   ///< What else a sequence keeps, such as the inputs of a convolution.

  friend bool operator==(const Scan&, const Scan&) = default;
};

/// The routed experts of one layer on one GPU: top-k, permutation, matmuls and weighted sum.
struct RoutedExperts {
  double hidden = 0;
  double width = 0;  ///< Of this GPU's slice of an expert.
  double matrices = 3;
  double local = 0;  ///< Experts on this GPU, spare copies included.
  double ranks = 1;  ///< The expert-parallel degree.
  double top_k = 0;
  double spare_share = 0;     ///< Spare copies over distinct experts.
  bool dealt_evenly = false;  ///< As in a benchmark with balanced routing.
  /// Of the weights. Empty takes that of the nearest matrix in the layer.
  std::optional<Encoding> encoding;
  /// Of one weight, scales included. Empty follows the encoding.
  std::optional<Bytes> weight_size;
  bool dispatched = false;  ///< An exchange brings it the tokens, already sorted by expert.

  friend bool operator==(const RoutedExperts&, const RoutedExperts&) = default;
};

/// How GPUs combine their buffers.
enum class CollectiveKind : std::uint8_t {
  all_reduce,         ///< NCCL's.
  custom_all_reduce,  ///< The engine's own kernel, which tensor parallelism uses.
  all_gather,
  reduce_scatter,
  all_to_all,
};

/// A collective on a slice of every token.
struct TokenCollective {
  CollectiveKind kind = CollectiveKind::all_reduce;
  /// The whole buffer on one GPU: an all-gather's output, or a reduce-scatter's input.
  Bytes per_token;
  std::optional<double> ranks;  ///< Empty takes the tensor-parallel ranks.
  /// The scale-up domains that they sit in. Empty takes as few as hold them.
  std::optional<double> domains;

  friend bool operator==(const TokenCollective&, const TokenCollective&) = default;
};

/// Sends tokens to their experts, or brings the results back.
struct Exchange {
  double ranks = 1;
  double domains = 1;        ///< The scale-up domains that the ranks sit in.
  bool combine = false;      ///< It brings results back.
  Bytes copy;                ///< One token on the wire.
  double expert_copies = 0;  ///< For each token: experts chosen, times the GPUs that split one.
  double rank_copies = 0;    ///< The distinct GPUs among them.
  double domain_copies = 0;  ///< The distinct domains among them.
  double share = 1;          ///< Of its tensor-parallel group's tokens, what each GPU sends.

  friend bool operator==(const Exchange&, const Exchange&) = default;
};

// The next four are for models that list their operators, to which a token is a whole sample.

/// A square convolution. With a kernel of 1, it is a matmul at each position.
struct Convolution {
  double inputs = 0;     ///< Channels.
  double outputs = 0;    ///< Channels.
  double positions = 1;  ///< Of the output, for each token.
  double kernel = 1;     ///< Along a side.
  double stride = 1;
  double groups = 1;  ///< Each output reads the inputs of its own group.
  /// Of the weights. Empty takes that of the nearest matrix in the layer.
  std::optional<Encoding> encoding;
  /// Of one weight, scales included. Empty follows the encoding.
  std::optional<Bytes> weight_size;

  friend bool operator==(const Convolution&, const Convolution&) = default;
};

/// A norm over all the positions of a sample, with a scale and a bias for each channel.
struct GroupNorm {
  double channels = 0;
  double positions = 1;  ///< For each token.

  friend bool operator==(const GroupNorm&, const GroupNorm&) = default;
};

/// Attention inside one sample, with no mask and no cache.
struct FullAttention {
  double heads = 0;
  double head_dim = 0;
  double queries = 1;  ///< For each token.
  double keys = 1;     ///< For each token.

  friend bool operator==(const FullAttention&, const FullAttention&) = default;
};

/// Where a table is kept.
enum class GatherSource : std::uint8_t {
  hbm,     ///< Whole, on every GPU.
  fabric,  ///< Sharded over the memory of the GPUs.
  host,    ///< Sharded over that of their hosts.
};

/// Looks up rows of a table, such as embeddings or the features of a graph's nodes.
struct Gather {
  double rows = 0;  ///< Of the whole table.
  double width = 0;
  Bytes value_size = 2 * byte;
  double lookups = 1;  ///< For each token.
  /// The vectors that a token's rows are summed to before they travel. Empty sends every row.
  std::optional<double> sums;
  GatherSource source = GatherSource::hbm;
  double ranks = 1;    ///< The GPUs that share the table.
  double domains = 1;  ///< The scale-up domains that they sit in.

  friend bool operator==(const Gather&, const Gather&) = default;
};

/// What an operator does. Later releases may add kinds.
using Work = std::variant<Matmul, Elementwise, AttentionShape, Scan, RoutedExperts, TokenCollective,
                          Exchange, Convolution, GroupNorm, FullAttention, Gather>;

/// Which tokens of a batch an operator works on.
enum class Tokens : std::uint8_t {
  all,
  decoding,
  prompts,
  prompt_keys,  ///< The prompts' tokens, and the cached ones before them.
  sampled,      ///< Those whose logits are needed.
  worker,       ///< Those of all attention ranks, which is what experts see.
};

/// Where in a block an operator sits. What is outside both halves works on whole hidden states.
enum class Part : std::uint8_t { residual, mixer, feed_forward };

/// Names an operator in a graph and in its copies. Edits neither change nor reuse it.
using OperatorId = int;

/// One node of a cost graph: what one GPU does in one layer, and what it holds for it.
struct Operator {
  std::string name;
  OperatorId id = 0;
  Work work;
  std::vector<OperatorId> needs;  ///< The operators of its layer that it waits for.
  Tokens tokens = Tokens::all;
  Part part = Part::residual;
  double vectors = 0;     ///< 16-bit parameters beside the work's own: biases, norms and tables.
  double parameters = 0;  ///< All of them.
  Bytes weights;
  /// Its kind of layer: `input`, `block 0` and so on, or `output`. In a prefill pool that is split
  /// differently from the decode pool, these start with `prefill`.
  std::string layer;
  int count = 1;        ///< The layers of that kind.
  bool frozen = false;  ///< Training only runs it forward. A frozen table is data, not parameters.

  friend bool operator==(const Operator&, const Operator&) = default;
};

/// An operator's part of one step. Times are summed over its layers.
struct TimedOperator {
  std::string name;
  /// Empty for `pipeline handoff`, `overlap loss`, `drafting` and `host`, which are no operators.
  std::optional<OperatorId> id;
  Time time;
  Time speed_of_light;          ///< The same work at the datasheet's rates, with no latency.
  Bound bound = Bound::memory;  ///< What it mostly waits for as it runs.
  /// For which it had its inputs, while other operators held the GPU or the fabric.
  Time wait;
  bool critical = false;  ///< It is on the critical path.
};

/// One pass of a batch through a graph.
struct GraphTiming {
  Time total;                            ///< Less than the sum of the operators where they overlap.
  std::vector<TimedOperator> operators;  ///< In the order in which they run; idle ones take 0.
  /// The chain that sets `total`, and sums to it. Each link waits for the one before, either for
  /// its result or for the GPU or the fabric that it holds.
  std::vector<TimedOperator> critical_path;
};

}  // namespace llmsim
