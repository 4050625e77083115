#include "search/decode_curve.hpp"

#include <algorithm>
#include <array>

#include "search/parallel.hpp"
#include "serving/disaggregated.hpp"

namespace llmsim {

DecodeCurve::DecodeCurve(const Space& space, const Worker& worker)
    : space_(&space), worker_(&worker) {
  const Device& device = space.platform->device;
  seats_ = memory_account(worker, reserved_context(space.service->demand, device), 0, device)
               .max_sequences;
}

Time DecodeCurve::time_at(int batch) {
  const auto known = std::ranges::find(times_, batch, &std::pair<int, Time>::first);
  if (known != times_.end()) return known->second;
  const Time time = decode_time(*worker_, space_->service->demand, batch, space_->platform->device);
  times_.emplace_back(batch, time);
  return time;
}

double DecodeCurve::speed_at(int batch) {
  return second / (time_at(batch) / (space_->service->demand.osl - 1));
}

double DecodeCurve::throughput_at(int batch) {
  return batch * space_->service->demand.osl / time_at(batch).in(second) /
         worker_->layout().worker_gpus();
}

std::vector<DecodeCurve> ranked_curves(const Space& space, const std::vector<Worker>& workers) {
  std::vector<DecodeCurve> curves;
  curves.reserve(workers.size());
  for (const Worker& worker : workers) curves.emplace_back(space, worker);
  std::erase_if(curves, [](const DecodeCurve& curve) { return curve.seats() == 0; });
  if (space.service->demand.osl <= 1) return curves;

  // Both ends and the middle of each curve, which the searches would time first anyway.
  using Probes = std::array<Candidate, 3>;
  std::vector<Probes> probes(curves.size());
  const auto probe = [&](std::size_t i) {
    const BatchGrid grid = batch_grid(curves[i].seats());
    for (std::size_t at = 0; at < probes[i].size(); ++at) {
      const int batch = grid[static_cast<int>(at * (grid.size() - 1) / 2)];
      probes[i][at] = {.speed = curves[i].speed_at(batch),
                       .throughput = curves[i].throughput_at(batch)};
    }
  };
  parallel_for(curves.size(), space.threads, probe, space.stretch(0.1, 0.2));

  std::vector<Candidate> front;
  for (const Probes& points : probes) {
    for (const Candidate& point : points) {
      if (point.throughput <= throughput_at(front, point.speed)) continue;
      front.push_back(point);
      front = pareto_set(std::move(front));
    }
  }
  std::vector<std::pair<double, std::size_t>> ranks;
  ranks.reserve(curves.size());
  for (const Probes& points : probes) {
    double nearness = 0;
    for (const Candidate& point : points) {
      if (point.speed >= space.search->min_tok_s_per_user.value_or(0))
        nearness = std::max(nearness, point.throughput / throughput_at(front, point.speed));
    }
    ranks.emplace_back(-nearness, ranks.size());
  }
  std::ranges::sort(ranks);
  std::vector<DecodeCurve> ranked;
  ranked.reserve(curves.size());
  for (const auto& [rank, index] : ranks) ranked.push_back(std::move(curves[index]));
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
