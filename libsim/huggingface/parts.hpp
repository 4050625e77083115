#pragma once

#include <optional>

#include "huggingface/keys.hpp"
#include "llmsim/model.hpp"

// The shapes of a config's layers, besides attention. Where each kind goes is for hf_layers.hpp.

namespace llmsim {

/// The config's linear-attention or Mamba-2 layer.
[[nodiscard]] Recurrent read_recurrent(ConfigKeys& keys, int hidden);

[[nodiscard]] Mlp read_mlp(ConfigKeys& keys, int hidden);

/// Empty for a dense model.
[[nodiscard]] std::optional<Experts> read_experts(ConfigKeys& keys);

}  // namespace llmsim
