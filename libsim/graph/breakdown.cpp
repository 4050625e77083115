#include "graph/breakdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace llmsim {
namespace {

/// The segments in the order in which a token meets them.
std::vector<std::size_t> running_order(const Layers& layers) {
  std::vector<std::size_t> order{layers.input()};
  for (std::size_t i = 0; i < layers.input(); ++i) order.push_back(i);
  order.push_back(layers.output());
  return order;
}

std::string dot_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

void write_segment(std::string& dot, const Segment& segment, std::size_t id, const Batch& batch,
                   const Device& device) {
  auto out = std::back_inserter(dot);
  for (std::size_t i = 0; i < segment.operators.size(); ++i) {
    const Operator& op = segment.operators[i];
    const Cost cost = operator_cost(op, batch, device);
    const std::string detail =
        cost.time > Time{}
            ? fmt::format("{:.1f} us, {}", cost.time.in(microsecond), to_string(cost.bound))
            : "idle in this step";
    fmt::format_to(out, "    n{}_{} [label=\"{}\\n{}\"{}];\n", id, i, op.name, detail,
                   op.on_network() ? ", shape=ellipse" : "");
    for (std::size_t input = 0; input < i; ++input) {
      if ((segment.needs[i] >> input & 1U) != 0)
        fmt::format_to(out, "    n{0}_{1} -> n{0}_{2};\n", id, input, i);
    }
  }
}

}  // namespace

std::vector<OperatorTime> operator_times(const CostGraph& graph, const Batch& batch,
                                         const Device& device) {
  const Device ideal = at_speed_of_light(device);
  std::vector<OperatorTime> rows;
  std::vector<Time> largest_part;  // Operators that share a name take the bound of the longest.
  const auto add = [&](std::string_view name, double count, Cost cost, Cost least) {
    if (cost.time <= Time{}) return;
    const auto index =
        static_cast<std::size_t>(std::ranges::find(rows, name, &OperatorTime::name) - rows.begin());
    if (index == rows.size()) {
      rows.push_back({.name = std::string(name)});
      largest_part.emplace_back();
    }
    rows[index].time += count * cost.time;
    rows[index].speed_of_light += count * least.time;
    if (count * cost.time > largest_part[index]) {
      largest_part[index] = count * cost.time;
      rows[index].bound = cost.bound;
    }
  };

  const Layers& layers = *graph.layers;
  for (const std::size_t i : running_order(layers)) {
    const bool halved = graph.layout.overlap && i < layers.input() && !device.weights_only;
    const Batch part = halved ? half_of(batch) : batch;
    for (const Operator& op : layers.segments[i].operators) {
      add(op.name, (halved ? 2 : 1) * repeats(graph, i), operator_cost(op, part, device),
          operator_cost(op, part, ideal));
    }
  }
  add("pipeline handoff", 1, handoff_cost(graph, batch, device), handoff_cost(graph, batch, ideal));
  return rows;
}

std::string to_dot(const CostGraph& graph, const Batch& batch, const Device& device,
                   std::string_view title) {
  const Layers& layers = *graph.layers;
  std::string dot =
      fmt::format("digraph cost_graph {{\n  label={};\n  labelloc=t;\n  node [shape=box];\n",
                  dot_string(title));
  auto out = std::back_inserter(dot);
  std::string previous;
  for (const std::size_t i : running_order(layers)) {
    const Segment& segment = layers.segments[i];
    const std::string label = i == layers.input()    ? "input"
                              : i == layers.output() ? "output"
                                                     : fmt::format("{} layers", repeats(graph, i));
    fmt::format_to(out, "  subgraph cluster_{} {{\n    label={};\n", i, dot_string(label));
    write_segment(dot, segment, i, batch, device);
    dot += "  }\n";
    if (!previous.empty()) fmt::format_to(out, "  {} -> n{}_0;\n", previous, i);
    previous = fmt::format("n{}_{}", i, segment.operators.size() - 1);
  }
  return dot + "}\n";
}

}  // namespace llmsim
