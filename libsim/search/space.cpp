#include "search/space.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "search/modes.hpp"
#include "serving/layouts.hpp"

namespace llmsim {
namespace {

constexpr int every_batch = 32;
constexpr int per_doubling = 16;

bool share_layers(const Layout& a, const Layout& b) {
  return a.tp == b.tp && a.attention_dp == b.attention_dp && a.ep == b.ep;
}

}  // namespace

std::function<void(double)> Space::stretch(double from, double to) const {
  return [this, from, to](double done) { poll(from + done * (to - from)); };
}

void SearchState::add(const std::vector<SearchState>& parts) {
  for (const SearchState& part : parts) {
    evaluated += part.evaluated;
    front.insert(front.end(), part.front.begin(), part.front.end());
  }
  front = pareto_set(std::move(front));
}

bool Space::within_limits(const Candidate& candidate) const {
  return candidate.ttft <= search->max_ttft.value_or(usual_max_ttft) &&
         candidate.speed >= search->min_tok_s_per_user.value_or(0);
}

std::vector<Worker> fitting_workers(const Space& space, const Platform& platform,
                                    const LayoutPins& pins, double context) {
  const std::vector<Layout> layouts =
      runnable_layouts(space.resolved->model, pins, space.search->gpus / pins.dp.value_or(1));
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (i == 0 || !share_layers(layouts[i - 1], layouts[i])) starts.push_back(i);
  }
  starts.push_back(layouts.size());

  std::vector<std::vector<Worker>> families(starts.size() - 1);
  const auto build = [&](std::size_t family) {
    std::shared_ptr<const Layers> layers;
    families[family].reserve(starts[family + 1] - starts[family]);
    for (std::size_t i = starts[family]; i < starts[family + 1]; ++i) {
      Worker worker =
          make_worker(*space.resolved, layouts[i], platform.system.scale_up.domain, layers);
      layers = worker.graph.layers;
      if (memory_account(worker, context, 0, platform.device).max_sequences > 0) {
        families[family].push_back(std::move(worker));
      }
    }
  };
  space.crew->for_each(families.size(), build, space.stretch(0, 0.1));

  std::vector<Worker> workers;
  workers.reserve(std::transform_reduce(families.begin(), families.end(), std::size_t{0},
                                        std::plus{}, std::ranges::size));
  for (std::vector<Worker>& family : families)
    std::ranges::move(family, std::back_inserter(workers));
  return workers;
}

int GridBatch::operator()(int place) const {
  if (place < every_batch) return std::min(most, place + 1);
  const int beyond = place - (every_batch - 1);
  const std::int64_t batch = std::int64_t{per_doubling + beyond % per_doubling}
                             << (1 + beyond / per_doubling);
  return static_cast<int>(std::min<std::int64_t>(most, batch));
}

BatchGrid batch_grid(int most) {
  const GridBatch batch_at{most};
  constexpr int places = every_batch + 32 * per_doubling;
  const int last = *std::ranges::partition_point(std::views::iota(0, places),
                                                 [&](int place) { return batch_at(place) < most; });
  return {std::views::iota(0, most > 0 ? last + 1 : 0), batch_at};
}

std::vector<int> chunk_grid(const Search& search, const Device& device) {
  if (search.prefill_chunk) return {*search.prefill_chunk};
  if (device.weights_only) return {static_cast<int>(device.serving.prefill_chunk)};
  return {256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
}

SearchState search_system(const Space& space) {
  const Search& search = *space.search;
  const Demand& demand = space.resolved->demand;
  const Device& device = space.platform->device;
  const bool two_pools = search.mode != Mode::aggregated && demand.osl > 1;
  // A worker that has room for a whole request has room for its prompt.
  const bool shared = two_pools && space.prefill_platform == space.platform &&
                      search.prefill_layout == search.layout;
  const std::vector<Worker> workers =
      fitting_workers(space, *space.platform, search.layout,
                      shared ? demand.isl : reserved_context(demand, device));
  std::vector<DecodeCurve> curves = ranked_curves(space, workers);
  SearchState state;
  // Separate pools are the quicker to search, and rule out most aggregated workers.
  if (two_pools && !curves.empty()) {
    const std::vector<Worker> others =
        shared ? std::vector<Worker>{}
               : fitting_workers(space, *space.prefill_platform, search.prefill_layout, demand.isl);
    search_disaggregated(space, curves, shared ? workers : others, state);
  }
  if (search.mode != Mode::disaggregated) search_aggregated(space, curves, state);
  for (const DecodeCurve& curve : curves) state.evaluated += curve.evaluated();
  return state;
}

}  // namespace llmsim
