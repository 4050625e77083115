#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "graph/stages.hpp"
#include "llmsim/serving.hpp"
#include "serving/resolved_job.hpp"

namespace llmsim {

/// One copy of a model on its GPUs, with its drafter.
struct Worker {
  StagedGraph graph;
  std::optional<StagedGraph> drafter;  ///< On the last stage.
  Bytes drafter_weights;
  bool edited = false;  ///< A user changed its graph.
  Role role = Role::both;
  SetOf<Role> offered = SetOf<Role>::all();  ///< The pools in which a search may put it.
  double queries = 1;            ///< The tokens that a decoding sequence puts in a step.
  double dispatched_values = 0;  ///< The experts of a layer, times the width of their input.

  [[nodiscard]] const Layout& layout() const { return graph.layout; }
};

/// It shares what it can with `like`, which differs only in `pp`, `dp` or `overlap`.
[[nodiscard]] Worker make_worker(const ResolvedJob& resolved, const Layout& layout, int domain,
                                 const Worker* like = nullptr, Detail detail = Detail::operators);

/// Speeds up a worker's steps on a device, which must outlive it unchanged.
void price_on(Worker& worker, const Device& device);

/// The sequences that are decoding in a worker, shared among its attention ranks and among the
/// batches in flight in its pipeline.
struct DecodeLoad {
  Batch batch;
  double in_flight = 1;
};

[[nodiscard]] DecodeLoad decode_load(const Worker& worker, const Demand& demand, double sequences,
                                     const Device& device);

/// Adds `tokens` prompt tokens on the busiest rank, and `worker_tokens` over all ranks. A prompt is
/// read in pieces of `piece` tokens.
[[nodiscard]] Batch with_prompts(Batch batch, const Demand& demand, double piece, double tokens,
                                 double worker_tokens);

/// The time of drafting for a batch.
[[nodiscard]] Time drafting_time(const Worker& worker, const Batch& batch, const Demand& demand,
                                 const Device& device);

/// A whole step: the model, the drafter and the host.
[[nodiscard]] StepTime worker_step(const Worker& worker, const Batch& batch, const Demand& demand,
                                   const Device& device, SegmentMemo* memo = nullptr);

/// What a step spends outside the worker's graph: on drafting, images, loading and the host.
[[nodiscard]] std::vector<OperatorTime> beside_the_graph(const Worker& worker, const Batch& batch,
                                                         const Demand& demand,
                                                         const Device& device);

/// The time from one step of a batch to its next, with `in_flight` batches like it in the pipeline.
[[nodiscard]] inline Time round_time(StepTime step, double in_flight) {
  return std::max(step.latency, in_flight * step.pace);
}

/// The memory of the GPU that admits the fewest sequences of `context` tokens.
[[nodiscard]] MemoryAccount memory_account(const Worker& worker, double context,
                                           double prefill_chunk, const Device& device);

/// The same for what a role keeps of a demand. It admits none unless a conversation's last turn
/// fits.
[[nodiscard]] MemoryAccount memory_for(const Worker& worker, Role role, const Demand& demand,
                                       double prefill_chunk, const Device& device);

/// The most sequences on one attention rank, whatever the memory.
[[nodiscard]] double batch_limit(const Worker& worker, const Device& device);

/// The most steps for which a prompt waits for those of other attention ranks.
[[nodiscard]] double held_steps(const Layout& layout, const Device& device);

/// The prompt tokens that a rank takes in a step, unless the deployment says otherwise.
[[nodiscard]] int usual_chunk(const Layout& layout, Role role, const Device& device);

/// The time to receive, tokenise and schedule a request.
[[nodiscard]] Time arrival_time(const Demand& demand, const Device& device);

/// The tokens that an engine sets aside when it admits a request.
[[nodiscard]] double reserved_context(const Demand& demand, const Device& device);

}  // namespace llmsim
