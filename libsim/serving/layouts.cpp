#include "serving/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "specs/layout.hpp"

namespace llmsim {
namespace {

constexpr int largest_suggestion = 1024;  // GPUs in a worker.

bool keeps(std::optional<int> pin, int degree) { return !pin || *pin == degree; }

void add_pipelines(std::vector<Layout>& layouts, const Model& model, const LayoutPins& pins,
                   Layout layout, int gpus) {
  layout.redundant_experts = layout.ep > 1 ? pins.redundant_experts : 0;
  if (!runs(model, layout)) return;
  const int most_stages = std::min(layer_count(model), gpus / layout.worker_gpus());
  for (layout.pp = 1; layout.pp <= most_stages; ++layout.pp) {
    if (!keeps(pins.pp, layout.pp)) continue;
    for (const bool overlap : {false, true}) {
      layout.overlap = overlap;
      if (pins.overlap.value_or(overlap) == overlap && (!overlap || layout.attention_dp > 1))
        layouts.push_back(layout);
    }
  }
}

}  // namespace

std::vector<Layout> runnable_layouts(const Model& model, const LayoutPins& pins, int gpus) {
  std::vector<Layout> layouts;
  const bool experts = has_experts(model);
  for (int tp = 1; tp <= gpus; ++tp) {
    if (!keeps(pins.tp, tp) || !splits_over(model, tp)) continue;
    for (int attention_dp = 1; attention_dp <= (experts ? gpus / tp : 1); ++attention_dp) {
      if (!keeps(pins.attention_dp, attention_dp)) continue;
      for (int ep = 1; ep <= (experts ? tp * attention_dp : 1); ++ep) {
        if (tp * attention_dp % ep != 0 || !keeps(pins.ep, ep)) continue;
        add_pipelines(layouts, model, pins, {.tp = tp, .ep = ep, .attention_dp = attention_dp},
                      gpus);
      }
    }
  }
  return layouts;
}

std::optional<Layout> smallest_fit(const ResolvedJob& resolved, const LayoutPins& pins,
                                   double context, double prefill_chunk, const Device& device) {
  const Bytes weights =
      build_graph(resolved.model, resolved.precision, {}, 1).stages.front().weights;
  int tried = static_cast<int>(std::min<double>(weights / device.capacity, largest_suggestion));
  while (tried < largest_suggestion) {
    const int gpus = std::min(2 * tried + 1, largest_suggestion);
    std::vector<Layout> layouts = runnable_layouts(resolved.model, pins, gpus);
    std::erase_if(layouts, [&](const Layout& layout) { return layout.worker_gpus() <= tried; });
    std::ranges::stable_sort(layouts, {}, [](const Layout& layout) {
      return std::tuple(layout.worker_gpus(), layout.pp, layout.attention_dp);
    });
    for (const Layout& layout : layouts) {
      const Worker worker = make_worker(resolved, layout, device.scale_up.domain);
      if (memory_account(worker, context, prefill_chunk, device).max_sequences > 0) return layout;
    }
    tried = gpus;
  }
  return std::nullopt;
}

std::string shortage(const MemoryAccount& memory) {
  const Bytes working = memory.activations + memory.runtime;
  const Bytes needed = memory.weights + working + memory.kv_per_sequence;
  return fmt::format(
      "the fullest GPU needs {:.1f} GB (weights {:.1f}, activations and runtime {:.1f}, one "
      "request's cache {:.1f}) "
      "and has {:.1f} GB{}",
      needed.in(gigabyte), memory.weights.in(gigabyte), working.in(gigabyte),
      memory.kv_per_sequence.in(gigabyte), memory.capacity.in(gigabyte),
      needed <= memory.capacity ? ", of which the engine's memory fraction holds some back" : "");
}

std::string as_flags(const Layout& layout, const std::string& prefix) {
  std::string flags = fmt::format("{}tp {}", prefix, layout.tp);
  const auto add = [&](std::string_view name, int degree) {
    if (degree > 1) flags += fmt::format(" {}{} {}", prefix, name, degree);
  };
  add("attention-dp", layout.attention_dp);
  add("ep", layout.ep);
  add("pp", layout.pp);
  return flags;
}

}  // namespace llmsim
