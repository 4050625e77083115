// The only file that includes Boost.Graph, which is slow to compile.
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/topological_sort.hpp>
#include <iterator>
#include <stdexcept>

#include "graph/segment.hpp"

namespace llmsim {

SegmentBuilder::SegmentBuilder() {
  operators_.reserve(Segment::capacity / 2);
  edges_.reserve(Segment::capacity / 2);
}

void SegmentBuilder::then(const Operator& op) {
  if (operators_.size() == Segment::capacity)
    throw std::logic_error("too many operators in a layer");
  for (const std::size_t end : ends_) edges_.emplace_back(operators_.size(), end);
  ends_.assign(1, operators_.size());
  operators_.emplace_back(op).part = part_;
}

Segment SegmentBuilder::finish(Cache cache) const {
  using Dag = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;
  const Dag dag(edges_.begin(), edges_.end(), operators_.size());

  // Edges point at what an operator needs, so Boost's reversed order is the order of running.
  std::vector<std::size_t> order;
  order.reserve(operators_.size());
  boost::topological_sort(dag, std::back_inserter(order));

  Segment segment{.cache = cache};
  segment.operators.reserve(order.size());
  segment.needs.reserve(order.size());
  std::vector<std::size_t> position(order.size());
  for (const std::size_t vertex : order) {
    std::uint64_t needs = 0;
    for (const std::size_t input :
         boost::make_iterator_range(boost::adjacent_vertices(vertex, dag))) {
      needs |= std::uint64_t{1} << position[input];
    }
    position[vertex] = segment.operators.size();
    segment.operators.push_back(operators_[vertex]);
    segment.needs.push_back(needs);
  }
  return segment;
}

}  // namespace llmsim
