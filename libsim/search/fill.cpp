#include "search/fill.hpp"

#include <algorithm>
#include <utility>

#include "search/best.hpp"
#include "search/question.hpp"
#include "search/size_tally.hpp"

namespace llmsim {

Fill fullest(ServingScenario scenario, std::span<const Point> known, const Progress& progress) {
  Search& search = scenario.search;
  search.threads = 1;  // Each find prunes the next at once.
  SizeTally tally(search.gpus,
                  std::ranges::max(known, {}, &Point::output_tok_s_per_gpu).output_tok_s_per_gpu);
  for (const Point& point : known) {
    tally.add({.throughput = point.output_tok_s_per_gpu,
               .layout = point.layout,
               .concurrency = point.concurrency,
               .prefill_chunk = point.prefill_chunk,
               .prefill = point.prefill_layout});
  }
  std::vector<FillPart> parts;
  for_each_space(resolve(scenario.job), search, progress, [&](Space space) {
    space.tally = &tally;
    [[maybe_unused]] const SearchState state = tally.full() ? SearchState{} : search_system(space);
    for (auto [candidate, copies] : tally.best_mix()) {
      if (!candidate.prefill) {  // Its copies are the workers of one deployment.
        candidate.layout.dp *= copies;
        candidate.concurrency *= std::exchange(copies, 1);
      }
      parts.push_back({copies, point_of(candidate, space)});
    }
  });
  return fill_of(std::move(parts), search.gpus);
}

Fill fill_of(std::vector<FillPart> parts, int gpus) {
  Fill fill{.system = parts.front().point.system, .gpus = gpus, .idle_gpus = gpus};
  Interval<double> ends{};
  for (const auto& [copies, point] : parts) {
    const int used = copies * point.gpus;
    fill.idle_gpus -= used;
    fill.output_tok_s += used * point.output_tok_s_per_gpu;
    fill.requests_per_s += copies * point.requests_per_s;
    fill.concurrency += copies * point.concurrency;
    if (!point.uncertainty) continue;
    // The parts share a model and an engine, so their errors are taken to move together.
    ends.low += used * point.uncertainty->output_tok_s_per_gpu.low;
    ends.high += used * point.uncertainty->output_tok_s_per_gpu.high;
    fill.output_interval = ends;
  }
  fill.parts = std::move(parts);
  return fill;
}

}  // namespace llmsim
