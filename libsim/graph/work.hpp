#pragma once

// What each kind of work costs and holds. A new kind is a struct in llmsim/operator.hpp, and an
// overload in work.cpp, checked_work.cpp and training/passes.cpp.

#include <limits>
#include <span>
#include <variant>
#include <vector>

#include "kernels/attention.hpp"
#include "kernels/experts.hpp"
#include "kernels/fabric.hpp"
#include "kernels/listed.hpp"
#include "kernels/matmul.hpp"
#include "llmsim/operator.hpp"

namespace llmsim {

/// The tokens of one step. Attention ranks run in lockstep, so the busiest one sets the pace.
struct Batch {
  Sequences decoding;        ///< On the busiest attention rank.
  Sequences prompts;         ///< The same.
  double worker_tokens = 0;  ///< Over all attention ranks: what the experts see.
  Role role = Role::both;    ///< Of the worker, which decides the kernels of its exchanges.

  [[nodiscard]] double decode_tokens() const { return decoding.count * decoding.queries; }
  [[nodiscard]] double prompt_tokens() const { return prompts.count * prompts.queries; }
  [[nodiscard]] double tokens() const { return decode_tokens() + prompt_tokens(); }

  friend bool operator==(const Batch&, const Batch&) = default;
};

[[nodiscard]] inline double token_count(Tokens which, const Batch& batch) {
  switch (which) {
    case Tokens::decoding:
      return batch.decode_tokens();
    case Tokens::prompts:
      return batch.prompt_tokens();
    case Tokens::prompt_keys:
      return batch.prompts.count * (batch.prompts.cached + batch.prompts.queries);
    case Tokens::sampled:
      return batch.decode_tokens() + batch.prompts.count;
    case Tokens::worker:
      return batch.worker_tokens;
    default:
      return batch.tokens();
  }
}

/// Whether a dispatcher takes its low-latency kernels, whose buffer is too small for prompts.
[[nodiscard]] inline bool exchanges_eagerly(const Batch& batch, const Device& device) {
  const std::optional<Dispatcher>& dispatcher = device.rules->dispatcher;
  return dispatcher && batch.prompts.count <= 0 &&
         (batch.role == Role::decode || dispatcher->switches);
}

/// Each of the two micro-batches that a batch is split into for overlap.
[[nodiscard]] Batch half_of(Batch batch);

/// What one GPU keeps for a sequence, for one operator.
struct Cache {
  Bytes per_token;
  double window = std::numeric_limits<double>::infinity();
  Bytes state;
  bool ring = false;  ///< No engine keeps what has left the window.

  [[nodiscard]] Bytes at(double context, double beyond_window) const {
    const double seen = std::min(context, window);
    return state + (ring ? seen : seen + beyond_window * (context - seen)) * per_token;
  }

  friend bool operator==(const Cache&, const Cache&) = default;
};

/// Sets an operator's parameters and weights from its work, and adds what it keeps to `caches`.
void count_holdings(Operator& op, std::vector<Cache>& caches);

[[nodiscard]] inline bool on_network(const Operator& op) {
  return std::holds_alternative<TokenCollective>(op.work) ||
         std::holds_alternative<Exchange>(op.work);
}

/// Null unless the operator looks up a table that no GPU holds whole.
[[nodiscard]] inline const Gather* sharded_table(const Operator& op) {
  const auto* table = std::get_if<Gather>(&op.work);
  return table != nullptr && table->source != GatherSource::hbm ? table : nullptr;
}

/// All of an operator that its time depends on.
struct Kernel {
  Work work;
  Tokens tokens = Tokens::all;
};

[[nodiscard]] Cost operator_cost(const Operator& op, const Batch& batch, const Device& device);

/// The same for many, on a device that is not weights-only.
void time_kernels(std::span<const Kernel> kernels, const Batch& batch, const Device& device,
                  std::span<double> seconds);

}  // namespace llmsim
