#include "graph/segment.hpp"

#include <algorithm>

namespace llmsim {

void Segment::add(Operator op) { count_holdings(operators.emplace_back(std::move(op)), caches); }

Bytes Segment::weights() const {
  Bytes sum;
  for (const Operator& op : operators) sum += op.weights;
  return sum;
}

double Segment::parameters() const {
  double sum = 0;
  for (const Operator& op : operators) sum += op.parameters;
  return sum;
}

Bytes Segment::cache_at(double context, double beyond_window) const {
  Bytes sum;
  for (const Cache& cache : caches) sum += cache.at(context, beyond_window);
  return sum;
}

SegmentBuilder::SegmentBuilder(std::size_t room) { segment_.operators.reserve(room); }

void SegmentBuilder::then(Operator op) {
  op.needs = std::exchange(ends_, {static_cast<OperatorId>(segment_.operators.size())});
  op.part = part_;
  segment_.add(std::move(op));
}

void SegmentBuilder::join(const Ends& ends) {
  ends_.insert(ends_.end(), ends.begin(), ends.end());
  std::ranges::sort(ends_);
}

}  // namespace llmsim
