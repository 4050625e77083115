#include <fmt/format.h>

#include <cmath>

#include "graph/listed_layers.hpp"
#include "graph/stages.hpp"
#include "llmsim/error.hpp"
#include "llmsim/model.hpp"
#include "specs/checks.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

/// The parameters of a layer that a token does not use.
double skipped_parameters(const Segment& segment) {
  double skipped = 0;
  for (const Operator& op : segment.operators) {
    if (const auto* experts = std::get_if<RoutedExperts>(&op.work)) {
      skipped += op.parameters / experts->local * (experts->local - experts->top_k);
    }
    if (sharded_table(op) != nullptr) skipped += op.parameters;
  }
  return skipped;
}

}  // namespace

ModelSummary summarize(const Model& model, const PrecisionChoice& choice, int context, int tp) {
  check(model);
  if (context < 1)
    throw InputError(fmt::format("--context: {} is not allowed; give 1 or more", context));
  if (tp < 1) throw InputError(fmt::format("--tp: {} is not allowed; give 1 or more", tp));
  if (!splits_over(model, tp)) throw InputError(layout_fault(model, {.tp = tp}).value_or(""));

  // The counts come from the graph itself, so they cannot drift from what is timed.
  const Precision precision = resolve_precision(model, choice);
  const bool listed = lists_operators(model);
  const StagedGraph whole = listed ? build_graph(listed_layers(model, precision.mlp), {}, 1)
                                   : build_graph(model, precision, {}, 1);
  const StagedGraph split = listed ? whole : build_graph(model, precision, {.tp = tp}, 1);
  Flops forward;
  double total = -(whole.layers->tied_table / activation_size);
  double skipped = 0;
  for (std::size_t i = 0; i < whole.layers->segments.size(); ++i) {
    const Segment& segment = whole.layers->segments[i];
    total += repeats(whole, i) * segment.parameters();
    skipped += repeats(whole, i) * skipped_parameters(segment);
    for (const Operator& op : segment.operators)
      forward += repeats(whole, i) * 2 * multiply_adds(op.work) * flop;
  }
  return {.layers = whole.depth,
          .total_params = std::llround(total),
          .active_params = std::llround(total - skipped),
          .precision = precision,
          .weights = whole.stages.front().weights,
          .kv_per_sequence = cache_size(whole, whole.stages.front(), context),
          .kv_per_sequence_per_gpu = cache_size(split, split.stages.front(), context),
          .tower_weights = whole.layers->towers,
          .forward_flops = listed ? std::optional(forward) : std::nullopt};
}

}  // namespace llmsim
