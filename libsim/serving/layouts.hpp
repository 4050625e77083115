#pragma once

#include <optional>
#include <string>
#include <vector>

#include "serving/resolved_job.hpp"
#include "serving/worker.hpp"

namespace llmsim {

/// Every layout that keeps the pins and runs the model, with workers of at most `gpus` GPUs.
/// `dp` is left at 1. Layouts that differ only in `pp` and `overlap` are neighbours.
[[nodiscard]] std::vector<Layout> runnable_layouts(const Model& model, const LayoutPins& pins,
                                                   int gpus);

/// The layout with the fewest GPUs, then the fewest stages, that has room for one request.
[[nodiscard]] std::optional<Layout> smallest_fit(const ResolvedJob& resolved,
                                                 const LayoutPins& pins, double context,
                                                 double prefill_chunk, const Device& device);

/// The figures that show why a GPU has no room.
[[nodiscard]] std::string shortage(const MemoryAccount& memory);

/// A layout as flags, each starting with `prefix`.
[[nodiscard]] std::string as_flags(const Layout& layout, const std::string& prefix = "--");

}  // namespace llmsim
