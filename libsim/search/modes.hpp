#pragma once

#include <span>
#include <vector>

#include "search/decode_curve.hpp"
#include "search/space.hpp"

namespace llmsim {

/// Adds the best workers that both read prompts and decode.
void search_aggregated(const Space& space, std::span<DecodeCurve> curves, SearchState& state);

/// Adds the best pairs of a decode pool, from `curves`, and a prefill pool, of `readers`.
void search_disaggregated(const Space& space, std::span<DecodeCurve> curves,
                          const std::vector<Worker>& readers, SearchState& state);

}  // namespace llmsim
