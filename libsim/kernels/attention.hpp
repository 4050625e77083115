#pragma once

#include <limits>

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

/// Scores and weighted sums on one GPU, without the projections around them.
struct AttentionShape {
  double heads = 0;
  double kv_heads = 0;
  double widths = 0;  ///< A head's query width plus its value width.
  Bytes cache;        ///< Read for each token of context.
  double window = std::numeric_limits<double>::infinity();
  bool chunked = false;
  bool latent = false;
  double density = 1;  ///< Keys for each token of context. `window` counts keys.
  double recent = 0;   ///< The latest tokens, which are seen as well.

  friend bool operator==(const AttentionShape&, const AttentionShape&) = default;
};

/// Sequences that each add `queries` tokens to `cached` earlier ones.
struct Sequences {
  double count = 0;
  double queries = 1;
  double cached = 0;

  friend bool operator==(const Sequences&, const Sequences&) = default;
};

/// The keys that the first `length` queries of a causal sequence see, summed.
[[nodiscard]] double visible_pairs(const AttentionShape& shape, double length);

[[nodiscard]] Cost decode_attention_cost(const AttentionShape& shape, const Sequences& batch,
                                         const Device& device);

[[nodiscard]] Cost prefill_attention_cost(const AttentionShape& shape, const Sequences& batch,
                                          const Device& device);

/// The state update of a recurrent mixer on one GPU.
struct Scan {
  Bytes state;  ///< For each sequence.
  Flops work;   ///< For each token.

  friend bool operator==(const Scan&, const Scan&) = default;
};

[[nodiscard]] Cost scan_cost(const Scan& op, const Sequences& decoding, const Sequences& prompts,
                             const Device& device);

}  // namespace llmsim
