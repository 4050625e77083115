#include "search/space.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <numeric>

#include "search/modes.hpp"
#include "serving/breaches.hpp"
#include "serving/exchange.hpp"
#include "serving/formats.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

constexpr int every_batch = 32;
constexpr int per_doubling = 16;

bool share_layers(const Layout& a, const Layout& b) {
  return a.tp == b.tp && a.attention_dp == b.attention_dp && a.ep == b.ep &&
         a.decode_cp == b.decode_cp && a.prefill_cp == b.prefill_cp;
}

/// Adds a worker that fits once for each backend that its roles use.
void add_for_roles(std::vector<Worker>& workers, Worker worker, SetOf<Role> roles, double context,
                   const Device& device) {
  for (const Role role : all_roles) {
    if (!roles.has(role)) continue;
    const ExchangeBackend backend = exchange_backend(worker.layout(), role, device);
    worker.role = role;
    worker.offered = {};
    for (const Role other : all_roles) {
      if (!roles.has(other) || exchange_backend(worker.layout(), other, device) != backend)
        continue;
      worker.offered.set(other);
      roles.set(other, false);
    }
    if (memory_account(worker, context, 0, device).max_sequences == 0) continue;
    if (roles.size() == 0) {
      workers.push_back(std::move(worker));
      return;
    }
    workers.push_back(worker);
  }
}

bool pins_one_shape(const Model& model, const LayoutPins& pins) {
  return pins.tp && pins.pp && (!has_experts(model) || (pins.ep && pins.attention_dp));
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

bool Space::pairs(const Layout& prefill, const Layout& decode) const {
  if (search->layouts == Layouts::any) return true;
  SetOf<Breach> breaches = pair_breaches(*resolved, prefill, decode, platform->device);
  if (search->layout.tp && search->prefill_layout.tp) {
    breaches.set(Breach::undivided_pools, false);
    breaches.set(Breach::resharded_block_cache, false);
  }
  if (search->prefill_layout.pp) breaches.set(Breach::unequal_pipelines, false);
  return breaches.size() == 0;
}

std::vector<std::string> Space::obstacles(const Platform& on) const {
  if (search->layouts == Layouts::any || pins_one_shape(resolved->model, search->layout)) return {};
  return missing_formats(*resolved, *on.device.rules, on.system.gpu.architecture);
}

Wanted Space::decoders() const {
  Wanted wanted{.pins = search->layout, .layouts = search->layouts};
  wanted.roles.set(Role::both, search->mode != Mode::disaggregated);
  wanted.roles.set(Role::decode, search->mode != Mode::aggregated && resolved->demand.osl > 1);
  return wanted;
}

Wanted Space::readers() const {
  LayoutPins pins = search->prefill_layout;
  if (!pins.prefill_cp) pins.prefill_cp = search->layout.prefill_cp;
  return wanted_for(Role::prefill, pins, search->layouts);
}

std::vector<Worker> fitting_workers(const Space& space, const Platform& platform,
                                    const Wanted& wanted, double context) {
  if (!space.obstacles(platform).empty()) return {};
  const std::vector<OfferedLayout> layouts = offered_layouts(
      *space.resolved, wanted, space.search->gpus / wanted.pins.dp.value_or(1), platform.device);
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    if (i == 0 || !share_layers(layouts[i - 1].layout, layouts[i].layout)) starts.push_back(i);
  }
  starts.push_back(layouts.size());

  std::vector<std::vector<Worker>> families(starts.size() - 1);
  const auto build = [&](std::size_t family) {
    const auto worker_at = [&](std::size_t i, const Worker* like) {
      return make_worker(*space.resolved, layouts[i].layout, platform.system.scale_up.domain, like,
                         Detail::sums);
    };
    Worker first = worker_at(starts[family], nullptr);
    price_on(first, platform.device);
    families[family].reserve(starts[family + 1] - starts[family]);
    for (std::size_t i = starts[family]; i < starts[family + 1]; ++i) {
      add_for_roles(families[family], i == starts[family] ? first : worker_at(i, &first),
                    layouts[i].roles, context, platform.device);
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
  int places = std::max(most, 0);
  if (most > every_batch) {
    const int doublings =
        static_cast<int>(std::bit_width(static_cast<unsigned>(most - 1) / every_batch));
    places = every_batch + (doublings - 2) * per_doubling + ((most - 1) >> doublings) + 1;
  }
  return {std::views::iota(0, places), GridBatch{most}};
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
                      space.readers().pins == search.layout;
  Wanted wanted = space.decoders();
  wanted.roles.set(Role::prefill, shared);
  SearchState state{.workers =
                        fitting_workers(space, *space.platform, wanted,
                                        shared ? demand.isl : reserved_context(demand, device))};
  std::vector<DecodeCurve> curves = ranked_curves(space, state.workers);
  // Separate pools are the quicker to search, and rule out most aggregated workers.
  if (two_pools && !curves.empty()) {
    if (!shared)
      state.readers = fitting_workers(space, *space.prefill_platform, space.readers(), demand.isl);
    search_disaggregated(space, curves, shared ? state.workers : state.readers, state);
  }
  if (search.mode != Mode::disaggregated && demand.remembered() && !state.front.empty()) {
    std::vector<SearchState> apart(1);
    search_aggregated(space, curves, apart.front());
    state.add(apart);
    state.fallback = std::move(apart.front().front);
    std::erase_if(state.fallback, [&](const Candidate& each) {
      return throughput_at(state.front, each.speed) <= each.throughput;
    });
  } else if (search.mode != Mode::disaggregated) {
    search_aggregated(space, curves, state);
  }
  for (const DecodeCurve& curve : curves) state.evaluated += curve.evaluated();
  return state;
}

}  // namespace llmsim
