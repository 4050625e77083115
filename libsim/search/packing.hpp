#pragma once

#include <optional>

#include "llmsim/scenario.hpp"

namespace llmsim {

/// The servers that hold two pools. A worker that fits in a scale-up domain never straddles two.
/// Decode workers are placed first, and prefill workers fill the gaps.
[[nodiscard]] int servers_for(const System& system, const Layout& decode,
                              const std::optional<Layout>& prefill);

}  // namespace llmsim
