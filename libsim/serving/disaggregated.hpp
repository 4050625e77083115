#pragma once

#include "serving/steady_state.hpp"
#include "serving/worker.hpp"

namespace llmsim {

/// What one prefill worker can do.
struct PrefillRates {
  Time overhead;  ///< For each request, outside the steps.
  Time alone;     ///< To read one prompt on an idle worker.
  Time crowded;   ///< The same when every step is full.
  Time interval;  ///< Between prompts when every step is full.
  Batch full_batch;
  double ranks = 1;       ///< Of attention, which read their prompts side by side.
  double unevenness = 1;  ///< The mean square of a prompt's time, over the square of its mean.
  double free_share = 1;  ///< Of the requests, those that may go to any worker.
};

[[nodiscard]] PrefillRates prefill_rates(const Worker& worker, const Demand& demand,
                                         double prefill_chunk, double max_sequences,
                                         const Device& device, SegmentMemo* memo = nullptr);

/// One side of a KV transfer.
struct TransferEnd {
  Bytes on_gpu;      ///< What each GPU of an attention rank holds of one prompt.
  double ranks = 1;  ///< Attention ranks in the pool, each with its own links.
  Bandwidth nearby;  ///< To a GPU of the same domain.
  Bandwidth network;
  Time latency;
};

[[nodiscard]] TransferEnd transfer_end(const Worker& worker, const Demand& demand,
                                       const Device& device);

/// The way from a request's arrival to its first token.
struct PrefillPath {
  PrefillRates rates;
  double workers = 1;
  Time transfer;  ///< Of one request's KV cache.
  Time interval;  ///< Between requests, when the pool or the links are saturated.
  Time pause;     ///< Of each user of a closed loop, before a request.
};

/// `same_domain` says that both pools sit in one scale-up domain.
[[nodiscard]] PrefillPath make_intake(const PrefillRates& rates, int prefill_workers,
                                      TransferEnd from, int decode_workers, TransferEnd to,
                                      bool same_domain);

/// The time to the first token at a request rate; infinite at or past saturation.
[[nodiscard]] Time intake_time(const PrefillPath& prefill_path, double requests_per_s);

/// No higher rate has an `intake_time` within the limit. It is high by under half a percent of the
/// path's capacity.
[[nodiscard]] double most_intake(const PrefillPath& prefill_path, Time limit);

/// A decode pool whose workers each hold up to `batch` sequences.
struct DecodePool {
  double workers = 1;
  double batch = 1;
  Time decode_time;  ///< For all the later tokens of a request, at that batch.

  [[nodiscard]] double requests_per_s() const { return workers * batch / decode_time.in(second); }
};

/// The time that a request spends decoding in a worker that holds `batch` sequences.
[[nodiscard]] Time decode_time(const Worker& worker, const Demand& demand, double batch,
                               const Device& device);

/// The users that keep every seat of the pool filled; infinite if prefill cannot keep up.
[[nodiscard]] double users_to_fill(const PrefillPath& prefill_path, const DecodePool& pool);

/// Little's law for these users, with steps timed at the pool's batch. Leaves the batches empty.
[[nodiscard]] SteadyState settle_loop(const PrefillPath& prefill_path, const DecodePool& pool,
                                      const Demand& demand, double users);

/// Finds the smallest batch that seats what prefill delivers, so that a starved prefill pool
/// empties the decode batch and lengthens TTFT. Allocates nothing.
[[nodiscard]] SteadyState disaggregated_loop(const PrefillPath& prefill_path, const Worker& decoder,
                                             const Demand& demand, double users, int max_sequences,
                                             const Device& device);

}  // namespace llmsim
