#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/stages.hpp"

namespace llmsim {

/// The time of each named operator in one pass, summed over layers.
[[nodiscard]] std::vector<OperatorTime> operator_times(const StagedGraph& graph, const Batch& batch,
                                                       const Device& device);

/// One pass, operator by operator. Its total is the latency of `step_time`.
[[nodiscard]] GraphTiming time_graph(const StagedGraph& graph, const Batch& batch,
                                     const Device& device);

/// Adds work that follows all the rest.
void append(GraphTiming& timing, TimedOperator last);

/// The graph in Graphviz DOT: a cluster for each segment, with each operator's time in one layer.
[[nodiscard]] std::string to_dot(const StagedGraph& graph, const GraphTiming& timing,
                                 std::string_view title);

}  // namespace llmsim
