#include <fmt/format.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/graphviz.hpp>
#include <sstream>

#include "graph/timing.hpp"

namespace llmsim {
namespace {

/// Boost's own escaping leaves backslashes, which DOT reads as commands.
std::string dot_text(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result;
}

std::string dot_attributes(const Operator& op, const TimedOperator& row) {
  const std::string detail =
      row.time > Time{} ? fmt::format("{:.1f} us, {}", (row.time / op.count).in(microsecond),
                                      to_string(row.bound))
                        : "idle in this step";
  return fmt::format(R"( [label="{}\n{}"{}{}])", dot_text(op.name), detail,
                     on_network(op) ? ", shape=ellipse" : "", row.critical ? ", style=bold" : "");
}

}  // namespace

std::string to_dot(const StagedGraph& graph, const GraphTiming& timing, std::string_view title) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, std::string> drawing;
  std::string header =
      fmt::format("label=\"{}\";\nlabelloc=t;\nnode [shape=box];\n", dot_text(title));
  const Layers& layers = *graph.layers;
  for (const std::size_t i : layers.running_order()) {
    const std::vector<Operator>& operators = layers.segments[i].operators;
    if (operators.empty()) continue;
    header += fmt::format(
        "subgraph cluster_{} {{ label=\"{}\";", i,
        i < layers.input() ? fmt::format("{} layers", repeats(graph, i)) : operators.front().layer);
    const std::size_t first = boost::num_vertices(drawing);
    for (const Operator& op : operators) {
      const std::size_t vertex = boost::add_vertex(
          dot_attributes(op, timing.operators[boost::num_vertices(drawing)]), drawing);
      header += fmt::format(" {};", vertex);
      for (const OperatorId need : op.needs) boost::add_edge(first + need, vertex, drawing);
      if (op.needs.empty() && first > 0) boost::add_edge(first - 1, vertex, drawing);
    }
    header += " }\n";
  }
  std::ostringstream dot;
  boost::write_graphviz(
      dot, drawing, [&](std::ostream& out, std::size_t vertex) { out << drawing[vertex]; },
      boost::default_writer(), [&](std::ostream& out) { out << header; });
  return dot.str();
}

}  // namespace llmsim
