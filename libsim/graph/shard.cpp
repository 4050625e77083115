#include "graph/shard.hpp"

namespace llmsim {

WeightType weight_type(Format usual, bool mixed, const std::optional<StoredAs>& own) {
  if (!mixed || !own) return {usual.encoding, value_size(usual)};
  return {own->format.encoding, own->bits ? *own->bits / 8 * byte : value_size(own->format)};
}

Operator projection(std::string_view name, double inputs, double outputs, WeightType type,
                    double vectors) {
  return {.name = std::string(name),
          .work = Matmul{.inputs = inputs,
                         .outputs = outputs,
                         .encoding = type.encoding,
                         .weight_size = type.size},
          .vectors = vectors};
}

Operator streaming(std::string_view name, double values, double vectors, double kernels) {
  return {.name = std::string(name),
          .work = Elementwise{.traffic = values * activation_size, .kernels = kernels},
          .vectors = vectors};
}

void add_tp_collective(SegmentBuilder& graph, std::string_view name, CollectiveKind kind,
                       double values, const Shard& shard, Tokens tokens) {
  if (shard.layout.tp == 1) return;
  const Placement group = place(shard.layout.tp, shard.domain);
  graph.then({.name = std::string(name),
              .work = TokenCollective{kind, values * activation_size, group.ranks, group.domains},
              .tokens = tokens});
}

}  // namespace llmsim
