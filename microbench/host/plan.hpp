#pragma once

// Which cases run, and how often.

#include <cstdint>
#include <string_view>
#include <vector>

#include "host/formats.hpp"

namespace microbench {

/// Activations [m, k] times the transpose of weights [n, k], giving BF16 [m, n]. All are row-major.
struct GemmShape {
  Format format = Format::bf16;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
};

/// One decode step of grouped-query attention in BF16. Queries and outputs are
/// [batch, heads, head_dim]; the cache is keys [batch, kv_heads, kv_len, head_dim], then values.
struct AttentionShape {
  static constexpr int head_dim = 128;

  std::int64_t batch = 0;
  std::int64_t kv_len = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;

  /// The elements of the queries.
  [[nodiscard]] std::int64_t query_elements() const { return batch * heads * head_dim; }
  /// The elements of the keys; the values have as many.
  [[nodiscard]] std::int64_t key_elements() const { return batch * kv_heads * kv_len * head_dim; }
};

/// The NCCL operations that are timed.
enum class Collective : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all };

/// The operation's name in a table.
[[nodiscard]] std::string_view name_of(Collective op);

/// A collective on BF16 data. `elements` is the larger of one GPU's input and output.
struct CollectiveShape {
  Collective op = Collective::all_reduce;
  int gpus = 0;
  std::int64_t elements = 0;

  /// The elements that belong to one GPU, in the operations that split their data.
  [[nodiscard]] std::int64_t share() const { return elements / gpus; }
  /// The elements that one GPU ends with.
  [[nodiscard]] std::int64_t output_elements() const {
    return op == Collective::reduce_scatter ? share() : elements;
  }
};

/// The formats that a GPU's tensor cores have. Compute capability 9.0 is 90.
[[nodiscard]] std::vector<Format> gemm_formats(int compute_capability);

/// Layers of common models, from one token to a prefill.
[[nodiscard]] std::vector<GemmShape> gemm_plan(Format format);

/// Common head counts, from a step bound by latency to one that reads gigabytes.
[[nodiscard]] std::vector<AttentionShape> attention_plan();

/// The bytes of each read and copy.
[[nodiscard]] std::vector<std::int64_t> copy_plan();

/// The sizes of the groups that run collectives, on a machine with `gpus`.
[[nodiscard]] std::vector<int> group_sizes(int gpus);

/// The largest buffer in `collective_plan`.
inline constexpr std::int64_t largest_collective_bytes = std::int64_t{256} << 20;

/// Every operation, from a size bound by latency to one bound by the links.
[[nodiscard]] std::vector<CollectiveShape> collective_plan(int gpus);

/// How the calls in one graph take turns among copies of their largest operand.
struct Rotation {
  int copies = 1;
  int calls = 1;  ///< A multiple of `copies`, so that the last call uses the last copy.
};

/// Enough copies that twice the L2 cache's size is read between two uses of one.
[[nodiscard]] Rotation rotate_past_cache(std::int64_t operand_bytes, std::int64_t l2_bytes);

/// How many samples to take when one lasts `sample_us`.
[[nodiscard]] int sample_count(double sample_us);

/// The middle value, or the mean of the middle two. There must be at least one.
[[nodiscard]] double median(std::vector<double> values);

/// Into how many parts to split each context, when the GPU runs `resident_blocks` at once and a
/// block takes one part for one KV head.
[[nodiscard]] int context_splits(const AttentionShape& shape, int resident_blocks);

}  // namespace microbench
