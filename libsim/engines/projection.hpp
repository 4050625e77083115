#pragma once

#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "llmsim/scenario.hpp"

namespace llmsim {

/// Gives the constants of the engine's `projected` causes their projected values, in rows of this
/// depth that the other rows of that depth override.
void add_projected_rows(Engine& engine, int depth);

/// The measured software, with these causes as a projection has them.
[[nodiscard]] EngineChoice partly_projected(EngineChoice measured, const Engine& projection,
                                            const std::vector<std::string_view>& causes);

/// What an engine's `roofline` group holds, each value with its source.
[[nodiscard]] std::vector<Assumption> roofline_constants(const Engine& engine);

/// A sentence on what an engine projects, and from what.
[[nodiscard]] std::string projection_assumption(const Engine& engine);

}  // namespace llmsim
