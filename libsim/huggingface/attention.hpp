#pragma once

#include <cstddef>

#include "huggingface/keys.hpp"
#include "llmsim/model.hpp"

namespace llmsim {

/// Where an attention layer stands.
struct AttentionPlace {
  std::size_t layer = 0;
  std::size_t depth = 0;
  bool local = false;   ///< It has a window or chunks, and may have a shape of its own.
  bool sparse = false;  ///< Its kind names an indexer.
  int ratio = 0;        ///< Of a compressed layer.
};

/// Plain, latent or compressed attention. Only the last comes with its window.
[[nodiscard]] Mixer read_attention(ConfigKeys& keys, int hidden, const AttentionPlace& place);

/// Whether the layer reads the cache of an earlier one.
[[nodiscard]] bool shares_cache(ConfigKeys& keys, std::size_t layer, std::size_t depth);

[[nodiscard]] int read_heads(ConfigKeys& keys);

/// A count of key heads, each of which serves the same number of `heads`.
[[nodiscard]] int read_groups(const Field& field, int heads);

/// The stated size, or else the hidden size over the heads.
[[nodiscard]] int read_head_dim(ConfigKeys& keys, Aliases spellings, int hidden, int heads);

/// The switch that some families have for the biases of all their matrices.
[[nodiscard]] bool biased_throughout(ConfigKeys& keys);

}  // namespace llmsim
