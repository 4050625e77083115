#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "graph/work.hpp"

namespace llmsim {

/// Room for this many operators is reserved, which most layers stay within.
inline constexpr std::size_t usual_operators = 24;

/// The operators of one layer, or of one end of the model, in an order in which they can run.
struct Segment {
  std::vector<Operator> operators;  ///< Their `needs` are places in this list.
  std::vector<Cache> caches;

  /// Appends an operator, and counts what it holds.
  void add(Operator op);

  [[nodiscard]] Bytes weights() const;
  [[nodiscard]] double parameters() const;
  [[nodiscard]] Bytes cache_at(double context, double beyond_window) const;
};

/// Collects operators and their dependencies. What is left unordered may overlap.
class SegmentBuilder {
 public:
  /// The operators that the next one will wait for.
  using Ends = std::vector<OperatorId>;

  /// With room for this many operators.
  explicit SegmentBuilder(std::size_t room = usual_operators);

  /// Adds an operator after the current ends, and makes it the only end.
  void then(Operator op);

  /// Marks the operators that follow.
  void enter(Part part) { part_ = part; }

  [[nodiscard]] Ends ends() const { return ends_; }
  /// Starts a branch from earlier operators.
  void resume(Ends ends) { ends_ = std::move(ends); }
  /// Makes the next operator wait for another branch as well.
  void join(const Ends& ends);

  [[nodiscard]] Segment finish() { return std::move(segment_); }

 private:
  Segment segment_;
  Ends ends_;
  Part part_ = Part::residual;
};

}  // namespace llmsim
