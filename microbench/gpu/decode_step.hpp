#pragma once

// What the decode-attention kernel is given.

namespace microbench::decode {

constexpr int head_dim = 128;
constexpr int max_group = 8;             ///< Query heads to a KV head.
constexpr int tile_tokens = 16;          ///< A context is a whole number of tiles.
constexpr int block_threads = head_dim;  ///< When results are merged, a thread has a dimension.
constexpr int blocks_per_sm = 3;         ///< Leaves a thread the registers for a whole tile.

/// One head's attention to part of the context, before the division by `total`.
struct Partial {
  float top;    ///< The highest score, as a power of 2. The sums are relative to it.
  float total;  ///< Of the weights.
  float output[head_dim];
};

/// One step. The tensors are BF16, aligned to 16 bytes, and laid out as AttentionShape says.
struct Step {
  const void* queries;
  const void* keys;
  const void* values;
  void* output;
  Partial* partials;  ///< Scratch, [batch, heads, splits].
  int kv_heads;       ///< Of all sequences together.
  int group;
  int kv_len;
  int splits;
};

}  // namespace microbench::decode
