#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "llmsim/error.hpp"
#include "llmsim/operator.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/serving.hpp"
#include "llmsim/training.hpp"

namespace llmsim {

/// What each attention rank of a worker takes in one step.
struct StepBatch {
  double sequences = 0;      ///< Each decodes a token, and verifies those drafted for it.
  double context = 0;        ///< The tokens that each of them has cached.
  double prompts = 0;        ///< Read beside them.
  double prompt_tokens = 0;  ///< Of each prompt.
};

/// A step in which `sequences` each decode after `context` cached tokens.
[[nodiscard]] inline StepBatch decode_batch(double sequences, double context) {
  return {.sequences = sequences, .context = context};
}

/// A step that reads `prompts` of `tokens` each.
[[nodiscard]] inline StepBatch prefill_batch(double prompts, double tokens) {
  return {.prompts = prompts, .prompt_tokens = tokens};
}

/// What one GPU of a deployment does in a step, as operators and what each waits for. It holds each
/// kind of layer once, so an edit applies to all layers of that kind, and moves the weights, the KV
/// cache and the memory too. It is a value: a copy is cheap, and edited apart. An edit that cannot
/// be used throws InputError, and leaves the graph as it was.
class CostGraph {
 public:
  struct State;  ///< Private to the library.
  explicit CostGraph(std::shared_ptr<const State> state);
  // With no move, no graph is ever left empty.
  CostGraph(const CostGraph&) = default;
  CostGraph& operator=(const CostGraph&) = default;

  /// Every operator, in the order in which a token meets them.
  [[nodiscard]] std::vector<Operator> operators() const;

  /// One operator.
  [[nodiscard]] Operator at(OperatorId id) const;

  /// The operators of this name, in every kind of layer. Empty if there is none.
  [[nodiscard]] std::vector<OperatorId> find(std::string_view name) const;

  /// Gives an operator other work. With work of the same kind it keeps its biases and its tokens.
  void replace(OperatorId id, const Work& work, std::optional<Tokens> tokens = {});

  /// Adds an operator between one and all that waited for it, and returns its id. Unless told
  /// otherwise it works on all tokens, or on the sampled ones where its predecessor does.
  OperatorId insert_after(OperatorId id, std::string name, const Work& work,
                          std::optional<Tokens> tokens = {});

  /// Takes an operator out. What waited for it waits for what it needed.
  void remove(OperatorId id);

  /// Says which operators of its layer an operator waits for. The GPU and the fabric each run one
  /// operator at a time, so only work on one overlaps work on the other. A cycle is refused.
  void set_needs(OperatorId id, const std::vector<OperatorId>& needs);

  /// Times one step, whether or not its batch fits in memory. Without a batch, it is the step that
  /// `estimate` showed before any edit. For training it is one micro-batch's forward pass.
  [[nodiscard]] GraphTiming time(const std::optional<StepBatch>& batch = {}) const;

  /// That step in Graphviz DOT, with each operator's time in one layer and the critical path bold.
  [[nodiscard]] std::string to_dot(const std::optional<StepBatch>& batch = {}) const;

  [[nodiscard]] const State& state() const { return *state_; }  ///< Private to the library.

 private:
  std::shared_ptr<const State> state_;
};

/// The graph that `estimate` times, wherever that has an answer. Throws InputError.
[[nodiscard]] Outcome<CostGraph> cost_graph(const Job& job, const Deployment& deployment);

/// Predicts a deployment with a graph's edits, which also reach a drafter that is one more layer
/// of the model. The lengths, the load, the engine, `dp` and the GPU may differ from those that the
/// graph was built for. Throws InputError if the model, the formats, the rest of the layout or the
/// scale-up domain do, or if two pools would hold different models.
[[nodiscard]] Outcome<Estimate> estimate(const Job& job, const Deployment& deployment,
                                         const CostGraph& graph);

/// The forward graph of the layout that `train` ranks first. Throws InputError.
[[nodiscard]] Outcome<CostGraph> cost_graph(const TrainingJob& job, const TrainingSearch& search);

/// Trains with a graph's edits, at its `tp`, `cp`, `pp`, `dp` and `ep`; the rest is searched. The
/// backward pass derives from each operator's work, and the framework, not `needs`, says what
/// overlaps. Throws InputError if the graph was built for another model, precision or layout.
[[nodiscard]] Outcome<Training> train(const TrainingJob& job, const TrainingSearch& search,
                                      const CostGraph& graph);

}  // namespace llmsim
