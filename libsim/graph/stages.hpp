#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "graph/program.hpp"
#include "graph/segment.hpp"
#include "llmsim/model.hpp"
#include "llmsim/scenario.hpp"

namespace llmsim {

/// What every pipeline would otherwise add up for a segment.
struct SegmentSums {
  Bytes weights;
  Bytes padding;  ///< What an engine adds to them.
  int operators = 0;
  int expert_operators = 0;
};

/// What one GPU does in each kind of layer. It does not depend on the pipeline, so all the
/// pipelines of one stage's layout share it.
struct Layers {
  std::vector<Segment>
      segments;        ///< One for each block of the model, then the input and the output.
  Bytes tied_table;    ///< What the output shares with the input, on one GPU.
  Bytes hidden_state;  ///< Of one token.
  Bytes residuals;     ///< Those, and a normed copy.
  Bytes activations;   ///< Live at the widest point of a layer, for each token.
  Bytes towers;        ///< One GPU's part of the encoders, which lie beside the input.
  double vocab = 0;
  int attention_dp = 1;
  std::vector<std::size_t> order;  ///< The segment of each layer, from the first.
  Program program;
  std::vector<SegmentSums> sums;

  [[nodiscard]] std::size_t input() const { return segments.size() - 2; }
  [[nodiscard]] std::size_t output() const { return segments.size() - 1; }
  /// The segments in the order in which a token meets them.
  [[nodiscard]] std::vector<std::size_t> running_order() const;
};

/// Whether layers keep their operators. Without them they time a step and fill memory just the
/// same, in a third of the room.
enum class Detail : std::uint8_t { operators, sums };

/// Derives `activations`, `program` and `sums` from the segments.
[[nodiscard]] std::shared_ptr<const Layers> compiled(Layers layers,
                                                     Detail detail = Detail::operators);

[[nodiscard]] std::shared_ptr<const Layers> build_layers(const Model& model,
                                                         const Precision& precision,
                                                         const Layout& layout, int domain,
                                                         Detail detail = Detail::operators);

/// Pipeline stages that hold the same layers.
struct Stage {
  int copies = 1;
  boost::container::small_vector<int, 6> counts;  ///< For each segment.
  Bytes weights;                                  ///< On one GPU.
  Bytes loaded;  ///< Those as an engine holds them: padded, and with the towers.
};

/// A model on one worker. Build it once, and evaluate it for many batches and devices.
struct StagedGraph {
  std::shared_ptr<const Layers> layers;
  Layout layout;
  int domain = 1;     ///< GPUs in a scale-up domain.
  int depth = 0;      ///< The layers of the model.
  int operators = 0;  ///< In one pass.
  int expert_layers = 0;
  std::vector<Stage> stages;
  int remote_handoffs = 0;  ///< The boundaries between stages that lie between domains.
  std::shared_ptr<const Tariff> tariff;  ///< If set, it speeds up steps on its device.
};

/// For a graph that will run many batches on this device, which must outlive it unchanged.
[[nodiscard]] std::shared_ptr<const Tariff> tariff_of(const StagedGraph& graph,
                                                      const Device& device);

/// Cuts the layers into `layout.pp` stages whose sizes differ by at most one.
[[nodiscard]] StagedGraph build_graph(std::shared_ptr<const Layers> layers, const Layout& layout,
                                      int domain);

[[nodiscard]] StagedGraph build_graph(const Model& model, const Precision& precision,
                                      const Layout& layout, int domain);

struct StepTime {
  Time latency;  ///< For a batch to pass all stages.
  Time pace;     ///< Of the slowest stage: how often a full pipeline takes a new batch.
};

/// The segments' times for the batches that some pipelines of the same layers have run on one
/// device.
class SegmentMemo {
 public:
  [[nodiscard]] const SegmentTimes& times(const StagedGraph& graph, const Batch& batch,
                                          const Device& device);

 private:
  struct Entry {
    Batch batch;
    bool overlap = false;
    SegmentTimes times;
  };
  std::vector<Entry> entries_;
};

/// What one GPU sees of a batch whose prompts are sliced. Each slice has early and late tokens.
[[nodiscard]] inline Batch on_one_gpu(Batch batch, const Layout& layout) {
  if (layout.prefill_cp == 1) return batch;
  const double slice = batch.prompts.queries / layout.prefill_cp;
  batch.prompts.cached += (batch.prompts.queries - slice) / 2;
  batch.prompts.queries = slice;
  return batch;
}

/// Allocates nothing, unless it adds to a memo.
[[nodiscard]] StepTime step_time(const StagedGraph& graph, const Batch& batch, const Device& device,
                                 SegmentMemo* memo = nullptr);

/// The time that a batch spends travelling between stages.
[[nodiscard]] Cost handoff_cost(const StagedGraph& graph, const Batch& batch, const Device& device);

/// What one GPU of a stage keeps for one sequence, with a share of what lies beyond each window.
[[nodiscard]] Bytes cache_size(const StagedGraph& graph, const Stage& stage, double context,
                               double beyond_window = 0);

/// How often each segment runs in one pass.
[[nodiscard]] int repeats(const StagedGraph& graph, std::size_t segment);

}  // namespace llmsim
