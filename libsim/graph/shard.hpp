#pragma once

#include <string_view>

#include "graph/segment.hpp"
#include "llmsim/model.hpp"
#include "llmsim/scenario.hpp"

namespace llmsim {

/// How some matrices are multiplied, and the mean size of their values.
struct WeightType {
  Encoding encoding = Encoding::bf16;
  Bytes size = activation_size;
};

/// `usual`, unless `mixed` lets a checkpoint's `own` hold.
[[nodiscard]] WeightType weight_type(Format usual, bool mixed = false,
                                     const std::optional<StoredAs>& own = {});

/// One GPU's view of a model: what the builders of each half of a block need.
struct Shard {
  double hidden = 0;
  Layout layout;
  int domain = 1;  ///< GPUs in a scale-up domain.
  Format kv_cache;
  WeightType mixer;  ///< With the next two, those of the block at hand.
  WeightType feed_forward;
  WeightType shared_experts;

  /// The fullest rank's part of something that tensor parallelism splits. With more ranks than
  /// parts, each rank holds a copy of one.
  [[nodiscard]] double split(int parts) const {
    const int fullest = (parts + layout.tp - 1) / layout.tp;
    return fullest;
  }
};

/// A weight matrix and its matmul. `vectors` counts 16-bit parameters beside it, such as a bias.
[[nodiscard]] Operator projection(std::string_view name, double inputs, double outputs,
                                  WeightType type, double vectors = 0);

/// A kernel that reads or writes `values` activations a token, with `vectors` 16-bit parameters.
[[nodiscard]] Operator streaming(std::string_view name, double values, double vectors = 0,
                                 double kernels = 1);

/// Adds a collective on `values` activations a token over the tensor-parallel ranks, if they are
/// many.
void add_tp_collective(SegmentBuilder& graph, std::string_view name, CollectiveKind kind,
                       double values, const Shard& shard, Tokens tokens = Tokens::all);

/// Adds a mixer up to its partial sums.
void add_mixer(SegmentBuilder& graph, const Mixer& mixer, const Shard& shard);

/// Adds a feed-forward up to its partial sums.
void add_feed_forward(SegmentBuilder& graph, const FeedForward& feed_forward, const Shard& shard);

}  // namespace llmsim
