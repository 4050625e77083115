#pragma once

#include <vector>

#include "huggingface/keys.hpp"
#include "llmsim/model.hpp"

namespace llmsim {

/// A config's layers in order, each as a Block with a count of 1.
[[nodiscard]] std::vector<Block> read_layers(ConfigKeys& keys, int hidden);

[[nodiscard]] int read_mtp_layers(ConfigKeys& keys);

/// Equal layers as one Block, in the order of their first appearance.
[[nodiscard]] std::vector<Block> merge_layers(const std::vector<Block>& layers);

}  // namespace llmsim
