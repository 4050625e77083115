#include "graph/shard.hpp"

namespace llmsim {

WeightType weight_type(Format usual, bool mixed, const std::optional<StoredAs>& own) {
  if (!mixed || !own) return {usual.encoding, value_size(usual)};
  return {own->format.encoding, own->bits ? *own->bits / 8 * byte : value_size(own->format)};
}

Operator projection(std::string_view name, double inputs, double outputs, WeightType type,
                    double vectors) {
  return {.name = name,
          .work = Matmul{.inputs = inputs,
                         .outputs = outputs,
                         .encoding = type.encoding,
                         .weight_size = type.size},
          .parameters = inputs * outputs + vectors,
          .weights = inputs * outputs * type.size + vectors * activation_size};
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
