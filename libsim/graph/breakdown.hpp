#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/cost_graph.hpp"
#include "llmsim/operator_time.hpp"

namespace llmsim {

/// The time of each named operator in one pass, summed over layers.
[[nodiscard]] std::vector<OperatorTime> operator_times(const CostGraph& graph, const Batch& batch,
                                                       const Device& device);

/// The graph in Graphviz DOT: a cluster for each segment, with each operator's time in one layer.
[[nodiscard]] std::string to_dot(const CostGraph& graph, const Batch& batch, const Device& device,
                                 std::string_view title);

}  // namespace llmsim
