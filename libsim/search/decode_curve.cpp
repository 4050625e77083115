#include "search/decode_curve.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "serving/disaggregated.hpp"

namespace llmsim {
namespace {

/// A curve at both ends and in the middle, which the searches would time first anyway.
struct Probed {
  struct Probe {
    double speed = 0;
    double throughput = 0;
  };

  std::optional<DecodeCurve> curve;  ///< Empty if the worker has no seat.
  std::array<Probe, 3> probes;       ///< Zero if there is nothing to decode.
};

Probed probed(const Space& space, const Worker& worker) {
  Probed result;
  if (!worker.offered.has(Role::both) && !worker.offered.has(Role::decode)) return result;
  DecodeCurve curve(space, worker);
  if (curve.seats() == 0) return result;
  const BatchGrid grid = batch_grid(curve.seats());
  for (std::size_t at = 0; at < result.probes.size() && space.resolved->demand.osl > 1; ++at) {
    const int batch = grid[static_cast<int>(at * (grid.size() - 1) / 2)];
    result.probes[at] = {curve.speed_at(batch), curve.throughput_at(batch)};
  }
  result.curve = std::move(curve);
  return result;
}

std::vector<Candidate> front_of(const std::vector<Probed>& curves) {
  std::vector<Candidate> front;
  for (const Probed& curve : curves) {
    for (const auto& [speed, throughput] : curve.probes) {
      if (throughput <= throughput_at(front, speed)) continue;
      std::erase_if(front, [&](const Candidate& beaten) {
        return beaten.speed <= speed && beaten.throughput <= throughput;
      });
      front.insert(std::ranges::lower_bound(front, speed, std::greater{}, &Candidate::speed),
                   {.speed = speed, .throughput = throughput});
    }
  }
  return front;
}

/// The largest share of the front's throughput that a curve reaches at an allowed speed.
double nearness(const Space& space, const Probed& curve, const std::vector<Candidate>& front) {
  double share = 0;
  for (const auto& [speed, throughput] : curve.probes) {
    if (throughput > 0 && speed >= space.search->min_tok_s_per_user.value_or(0))
      share = std::max(share, throughput / throughput_at(front, speed));
  }
  return share;
}

}  // namespace

DecodeCurve::DecodeCurve(const Space& space, const Worker& worker)
    : space_(&space), worker_(&worker) {
  const Device& device = space.platform->device;
  seats_ = memory_for(worker, Role::decode, space.resolved->demand, 0, device).max_sequences;
  times_.reserve(8);  // Enough for most curves, which are soon ruled out.
}

const DecodeCurve::Known& DecodeCurve::at(int batch) {
  for (const Known& known : times_) {
    if (known.batch == batch) return known;
  }
  const Demand& demand = space_->resolved->demand;
  const Time time = decode_time(*worker_, demand, batch, space_->platform->device);
  return times_.emplace_back(
      Known{batch, time, second / (time / (demand.osl - 1)),
            batch * demand.osl / time.in(second) / worker_->layout().worker_gpus()});
}

std::vector<DecodeCurve> ranked_curves(const Space& space, const std::vector<Worker>& workers) {
  std::vector<Probed> all(workers.size());
  space.crew->for_each(
      all.size(), [&](std::size_t i) { all[i] = probed(space, workers[i]); },
      space.stretch(0.1, 0.2));

  const std::vector<Candidate> front = front_of(all);
  std::vector<std::pair<double, std::size_t>> ranks(all.size());
  space.crew->for_each(all.size(),
                       [&](std::size_t i) { ranks[i] = {-nearness(space, all[i], front), i}; });
  std::ranges::sort(ranks);
  std::vector<DecodeCurve> ranked;
  ranked.reserve(all.size());
  for (const auto& [rank, index] : ranks) {
    if (auto& curve = all[index].curve) ranked.push_back(std::move(*curve));
  }
  return ranked;
}

std::vector<std::span<DecodeCurve>> waves_of(std::span<DecodeCurve> curves) {
  constexpr std::size_t first_wave = 16;
  constexpr std::size_t growth = 4;
  std::vector<std::span<DecodeCurve>> waves;
  for (std::size_t size = first_wave; !curves.empty(); size *= growth) {
    waves.push_back(curves.first(std::min(size, curves.size())));
    curves = curves.subspan(waves.back().size());
  }
  return waves;
}

}  // namespace llmsim
