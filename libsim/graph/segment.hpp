#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "graph/operator.hpp"

namespace llmsim {

/// What one GPU keeps for a sequence in one layer.
struct Cache {
  Bytes per_token;
  double window = std::numeric_limits<double>::infinity();
  Bytes state;
  Bytes pooled;       ///< For each token of the whole context, beside the window.
  bool ring = false;  ///< No engine keeps what has left the window.

  [[nodiscard]] Bytes at(double context, double beyond_window) const {
    const double seen = std::min(context, window);
    const double kept = ring ? seen : seen + beyond_window * (context - seen);
    return state + kept * per_token + context * pooled;
  }
};

/// The operators of one layer, or of one end of the model, in an order in which they can run.
struct Segment {
  static constexpr std::size_t capacity = 64;

  std::vector<Operator> operators;
  std::vector<std::uint64_t> needs;  ///< For each operator, a bit for each one that it waits for.
  Cache cache;

  [[nodiscard]] Bytes weights() const;
  [[nodiscard]] double parameters() const;
};

/// Collects operators and their dependencies. What is left unordered may overlap.
class SegmentBuilder {
 public:
  /// The operators that the next one will wait for.
  using Ends = std::vector<std::size_t>;

  SegmentBuilder();

  /// Adds an operator after the current ends, and makes it the only end.
  void then(const Operator& op);

  /// Marks the operators that follow.
  void enter(Part part) { part_ = part; }

  [[nodiscard]] Ends ends() const { return ends_; }
  /// Starts a branch from earlier operators.
  void resume(Ends ends) { ends_ = std::move(ends); }
  /// Makes the next operator wait for another branch as well.
  void join(const Ends& ends) { ends_.insert(ends_.end(), ends.begin(), ends.end()); }

  [[nodiscard]] Segment finish(Cache cache = {}) const;

 private:
  std::vector<Operator> operators_;
  std::vector<std::pair<std::size_t, std::size_t>> edges_;  ///< From an operator to what it needs.
  Ends ends_;
  Part part_ = Part::residual;
};

/// Each of the two micro-batches that a batch is split into for overlap.
[[nodiscard]] Batch half_of(Batch batch);

}  // namespace llmsim
