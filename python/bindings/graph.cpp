#include "results/graph.hpp"

#include "convert.hpp"

namespace llmsim::bindings {

void bind_graph(pybind11::module_& module) {
  const auto batch_of = [](const std::optional<YamlNode>& batch) {
    return batch ? std::optional(read_batch(*batch)) : std::nullopt;
  };
  pybind11::class_<CostGraph>(module, "CostGraph")
      .def("copy", [](const CostGraph& graph) { return graph; })
      .def("operators", [](const CostGraph& graph) { return datum(graph.operators()); })
      .def("at", [](const CostGraph& graph, OperatorId id) { return datum(graph.at(id)); })
      .def("find", [](const CostGraph& graph, const Text& name) { return graph.find(name.bytes); })
      .def("replace",
           [](CostGraph& graph, OperatorId id, const Text& kind, const YamlNode& work) {
             graph.replace(id, read_work(kind.bytes, work), read_tokens(work));
           })
      .def("insert_after",
           [](CostGraph& graph, OperatorId id, const Text& name, const Text& kind,
              const YamlNode& work) {
             return graph.insert_after(id, name.bytes, read_work(kind.bytes, work),
                                       read_tokens(work));
           })
      .def("remove", &CostGraph::remove)
      .def("set_needs", &CostGraph::set_needs)
      .def("time",
           [=](const CostGraph& graph, const std::optional<YamlNode>& batch) {
             return datum(graph.time(batch_of(batch)));
           })
      .def("to_dot", [=](const CostGraph& graph, const std::optional<YamlNode>& batch) {
        return datum(graph.to_dot(batch_of(batch)));
      });
}

}  // namespace llmsim::bindings
