#pragma once

#include <span>

#include "llmsim/model.hpp"
#include "specs/fields.hpp"
#include "specs/hf_family.hpp"

namespace llmsim {

/// What decides the names of a checkpoint's matrices.
struct Checkpoint {
  std::span<const Block> layers;  ///< In order, one Block each.
  ModuleNames modules;
  bool nested = false;  ///< The language model is a part of a multimodal one.
};

/// Gives each part of `model` the format that a quantisation config gives most of its weights, and
/// adds a warning where that is not all of them.
void apply_quantisation(Model& model, const Field& config, const Checkpoint& checkpoint);

}  // namespace llmsim
