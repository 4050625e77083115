#pragma once

#include <algorithm>
#include <variant>

#include "llmsim/model.hpp"

namespace llmsim {

[[nodiscard]] inline int layer_count(const Model& model) {
  int layers = 0;
  for (const Block& block : model.blocks) layers += block.count;
  return layers;
}

[[nodiscard]] inline bool lists_operators(const Model& model) {
  return std::ranges::any_of(model.blocks,
                             [](const Block& block) { return !block.operators.empty(); });
}

[[nodiscard]] inline bool has_experts(const Model& model) {
  return std::ranges::any_of(model.blocks, [](const Block& block) {
    return std::holds_alternative<Experts>(block.feed_forward);
  });
}

}  // namespace llmsim
