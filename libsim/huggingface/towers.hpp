#pragma once

#include <cstdint>
#include <vector>

#include "huggingface/keys.hpp"

namespace llmsim {

/// The parameters of the vision and audio encoders in these maps, each counted as a plain
/// transformer and a projector to `hidden`. One whose size is not stated is rejected in `keys`.
[[nodiscard]] std::int64_t read_towers(ConfigKeys& keys, const std::vector<Field>& maps,
                                       int hidden);

}  // namespace llmsim
