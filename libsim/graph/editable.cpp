#include "graph/editable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/topological_sort.hpp>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {

/// An edge points from an operator to one that it needs. The operators' own `needs` are empty.
/// Edges are no sets, since Boost 1.74 reads freed memory when it removes a vertex among those.
struct EditableLayer::Dag
    : boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, Operator> {
  [[nodiscard]] std::size_t size() const { return boost::num_vertices(*this); }

  /// `size()` if it is in another layer.
  [[nodiscard]] std::size_t vertex_of(OperatorId id) const {
    std::size_t vertex = 0;
    while (vertex < size() && (*this)[vertex].id != id) ++vertex;
    return vertex;
  }

  [[nodiscard]] std::set<std::size_t> needs(std::size_t vertex) const {
    const auto [first, last] = boost::adjacent_vertices(vertex, *this);
    return {first, last};
  }

  [[nodiscard]] std::vector<std::size_t> dependants(std::size_t vertex) const {
    const auto [first, last] = boost::inv_adjacent_vertices(vertex, *this);
    return {first, last};
  }

  /// The format of the last matrix up to a vertex, or else of the first after it.
  [[nodiscard]] WeightType format_near(std::size_t vertex) const {
    for (std::size_t i = 0; i < size(); ++i) {
      if (const auto type = weight_type_of((*this)[i <= vertex ? vertex - i : i].work))
        return *type;
    }
    return {};
  }
};

EditableLayer::EditableLayer(const Segment& segment, OperatorId first, const std::string& name,
                             int count, const WorkSite& site)
    : site_(site) {
  Dag dag;
  for (Operator op : segment.operators) {
    const std::vector<OperatorId> needs = std::exchange(op.needs, {});
    op.id = first++;
    op.layer = name;
    op.count = count;
    const std::size_t vertex = boost::add_vertex(op, dag);
    for (const OperatorId need : needs) boost::add_edge(vertex, need, dag);
  }
  store(dag);
}

void EditableLayer::store(const Dag& dag) {
  // Edges point backwards, so Boost's reversed order is the order of running. Its search starts
  // from each vertex in turn, which keeps an order that is valid already.
  std::vector<std::size_t> order;
  boost::topological_sort(dag, std::back_inserter(order));
  auto ordered = std::make_shared<Dag>();
  std::vector<std::size_t> place(order.size());
  for (const std::size_t vertex : order) {
    place[vertex] = boost::add_vertex(dag[vertex], *ordered);
    for (const std::size_t need : dag.needs(vertex))
      boost::add_edge(place[vertex], place[need], *ordered);
  }
  dag_ = std::move(ordered);
}

bool EditableLayer::holds(OperatorId id) const { return dag_->vertex_of(id) < dag_->size(); }

Segment EditableLayer::segment() const {
  Segment segment;
  for (std::size_t vertex = 0; vertex < dag_->size(); ++vertex) {
    Operator op = (*dag_)[vertex];
    for (const std::size_t need : dag_->needs(vertex))
      op.needs.push_back(static_cast<OperatorId>(need));
    segment.add(std::move(op));
  }
  return segment;
}

std::vector<Operator> EditableLayer::operators() const {
  std::vector<Operator> all = segment().operators;
  for (Operator& op : all) {
    for (OperatorId& need : op.needs) need = all[need].id;
    op.work = without_derived(op.work, site_);
  }
  return all;
}

void EditableLayer::replace(OperatorId id, const Work& work, std::optional<Tokens> tokens) {
  Dag dag = *dag_;
  const std::size_t vertex = dag.vertex_of(id);
  Operator& op = dag[vertex];
  if (work.index() != op.work.index()) {
    op.vectors = 0;
    op.frozen = false;
    if (op.tokens == Tokens::worker || std::holds_alternative<RoutedExperts>(work))
      op.tokens = usual_tokens(work, Tokens::all);
  }
  op.tokens = tokens.value_or(op.tokens);
  op.work = checked_work(op.name, work, op.tokens, dag.format_near(vertex), site_);
  store(dag);
}

void EditableLayer::insert_after(OperatorId id, OperatorId added, std::string name,
                                 const Work& work, std::optional<Tokens> tokens) {
  if (trimmed(name).empty() || name != one_line(name))
    throw InputError(
        fmt::format("name: {} is not allowed; give one line of text", in_quotes(name)));
  Dag dag = *dag_;
  const std::size_t before = dag.vertex_of(id);
  Operator op{.name = std::move(name),
              .id = added,
              .tokens = tokens.value_or(usual_tokens(work, dag[before].tokens)),
              .part = dag[before].part,
              .layer = dag[before].layer,
              .count = dag[before].count};
  op.work = checked_work(op.name, work, op.tokens, dag.format_near(before), site_);
  const std::size_t vertex = boost::add_vertex(op, dag);
  for (const std::size_t later : dag.dependants(before)) boost::add_edge(later, vertex, dag);
  boost::clear_in_edges(before, dag);
  boost::add_edge(vertex, before, dag);
  store(dag);
}

void EditableLayer::remove(OperatorId id) {
  Dag dag = *dag_;
  const std::size_t vertex = dag.vertex_of(id);
  if (dag.size() == 1) {
    throw InputError(fmt::format("{} is the only operator of {}; replace it instead",
                                 in_quotes(dag[vertex].name), dag[vertex].layer));
  }
  for (const std::size_t later : dag.dependants(vertex)) {
    for (const std::size_t need : dag.needs(vertex)) boost::add_edge(later, need, dag);
  }
  boost::clear_vertex(vertex, dag);
  boost::remove_vertex(vertex, dag);
  store(dag);
}

void EditableLayer::set_needs(OperatorId id, const std::vector<OperatorId>& needs) {
  Dag dag = *dag_;
  const std::size_t vertex = dag.vertex_of(id);
  const std::string name = in_quotes(dag[vertex].name);
  boost::clear_out_edges(vertex, dag);
  for (const OperatorId need : needs) {
    if (!holds(need)) {
      throw InputError(fmt::format("needs: {} is no operator of {}, and {} can wait only for those",
                                   need, dag[vertex].layer, name));
    }
    boost::add_edge(vertex, dag.vertex_of(need), dag);
  }
  try {
    store(dag);
  } catch (const boost::not_a_dag&) {
    throw InputError(fmt::format(
        "needs: {} would wait for itself, in a cycle; give operators that do not wait for it",
        name));
  }
}

EditableModel::EditableModel(StagedGraph graph, const WorkSite& site, const std::string& prefix,
                             OperatorId& next)
    : built(std::move(graph)) {
  const Layers& all = *built.layers;
  std::vector<OperatorId> first(all.segments.size());
  for (const std::size_t i : all.running_order())
    first[i] = std::exchange(next, next + std::ssize(all.segments[i].operators));
  for (std::size_t i = 0; i < first.size(); ++i) {
    const std::string name = i == all.input()    ? "input"
                             : i == all.output() ? "output"
                                                 : fmt::format("block {}", i);
    layers.emplace_back(all.segments[i], first[i], prefix + name, repeats(built, i), site);
  }
}

StagedGraph EditableModel::compile() const {
  const Layers& before = *built.layers;
  Layers after = before;
  for (std::size_t i = 0; i < layers.size(); ++i) after.segments[i] = layers[i].segment();
  // The engine `weights-only` would take no time.
  if (std::ranges::all_of(after.segments,
                          [](const Segment& each) { return each.parameters() == 0; }))
    throw InputError("graph: its edits leave no weights; keep at least one matrix");
  // The head shares the embedding's table only while both hold what they did.
  for (const std::size_t end : {before.input(), before.output()}) {
    if (before.segments[end].operators.empty()) continue;
    const Operator& table =
        *std::ranges::max_element(before.segments[end].operators, {}, &Operator::parameters);
    if (std::ranges::none_of(after.segments[end].operators, [&](const Operator& op) {
          return op.name == table.name && op.weights == table.weights;
        }))
      after.tied_table = {};
  }
  return build_graph(compiled(std::move(after)), built.layout, built.domain);
}

bool same_work(const Segment& a, const Segment& b) {
  const auto key = [](const Operator& op) {
    return std::tie(op.work, op.tokens, op.vectors, op.needs, op.frozen);
  };
  return std::ranges::equal(a.operators, b.operators, {}, key, key);
}

}  // namespace llmsim
