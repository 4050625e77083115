#include "graph/shard.hpp"

namespace llmsim {

Operator projection(std::string_view name, double inputs, double outputs, Format format,
                    double vectors) {
  const Bytes size = value_size(format);
  return {.name = name,
          .work = Matmul{.inputs = inputs,
                         .outputs = outputs,
                         .encoding = format.encoding,
                         .weight_size = size},
          .parameters = inputs * outputs + vectors,
          .weights = inputs * outputs * size + vectors * activation_size};
}

Operator streaming(std::string_view name, double values, double vectors, double kernels) {
  return {.name = name,
          .work = Elementwise{.traffic = values * activation_size, .kernels = kernels},
          .parameters = vectors,
          .weights = vectors * activation_size};
}

void add_tp_collective(SegmentBuilder& graph, std::string_view name, CollectiveKind kind,
                       double values, const Shard& shard, Tokens tokens) {
  if (shard.layout.tp == 1) return;
  const Collective collective{.kind = kind, .group = place(shard.layout.tp, shard.domain)};
  graph.then(
      {.name = name,
       .work = TokenCollective{.collective = collective, .per_token = values * activation_size},
       .tokens = tokens});
}

}  // namespace llmsim
