#include "cluster/shortfall.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "cluster/profiles.hpp"

namespace llmsim {
namespace {

// No datasheet figure is lowered further than to this share.
constexpr double least_share = 1e-3;

/// The share of a datasheet figure at which `rate_at(share)` falls to `wanted`. A rate is not
/// proportional to any one figure: an all-reduce also has latency, and may wait on the other tier.
double share_giving(double wanted, const auto& rate_at) {
  if (rate_at(1) <= wanted) return 1;
  // In logarithms, so that a small share has as many digits as a large one.
  constexpr int steps = 1 << 24;
  const auto share_at = [](int step) { return std::pow(least_share, 1 - 1.0 * step / steps); };
  const auto grid = std::views::iota(1, steps);
  const auto too_fast = std::ranges::partition_point(
      grid, [&](int step) { return rate_at(share_at(step)) <= wanted; });
  return share_at(static_cast<int>(too_fast - grid.begin()));
}

class Shortfall {
 public:
  Shortfall(const System& healthy, int gpus, const Readings& readings)
      : system(healthy),
        healthy_(healthy),
        engine_(load_engine(healthy.engine)),
        gpus_(gpus),
        readings_(&readings) {}

  void lower(std::string_view axis) {
    if (axis == "memory") lower_memory();
    if (axis == "compute") lower_compute();
    if (axis != "interconnect") return;
    const int domain = system.scale_up.domain;
    lower_link(&System::scale_up, "system.scale_up.bandwidth",
               median_ratio(*readings_, axis, false), std::max(2, std::min(gpus_, domain)));
    lower_link(&System::scale_out, "system.scale_out.bandwidth",
               median_ratio(*readings_, axis, true), gpus_ > domain ? gpus_ : 2 * domain);
  }

  System system;
  Settings settings;

 private:
  /// The share for `scale(system, share)` at which `rate(device)` is `ratio` of the healthy one.
  double solve(std::optional<double> ratio, const auto& scale, const auto& rate) const {
    if (!ratio || *ratio >= 1) return 1;
    return share_giving(*ratio * rate(bare_device(healthy_, engine_)), [&](double share) {
      System tried = system;
      scale(tried, share);
      return rate(bare_device(tried, engine_));
    });
  }

  void lower_bandwidth(Bandwidth& bandwidth, double share, const char* path) {
    if (share >= 1) return;
    bandwidth *= share;
    settings.push_back({path, fmt::format("{:.5g} GB/s", bandwidth.in(gigabyte / second))});
  }

  void lower_memory() {
    lower_bandwidth(system.gpu.hbm_bandwidth,
                    std::max(least_share, median_ratio(*readings_, "memory").value_or(1)),
                    "gpu.hbm_bandwidth");
  }

  void lower_compute() {
    const auto scale = [](System& tried, double share) {
      for (auto& [type, peak] : tried.gpu.peak) peak *= share;
    };
    const double share =
        solve(median_ratio(*readings_, "compute"), scale,
              [](const Device& device) { return fp8_matmul_rate(device).in(teraflop / second); });
    if (share >= 1) return;
    scale(system, share);
    for (const auto& [type, peak] : system.gpu.peak)
      settings.push_back({"gpu.peak." + to_string(type),
                          fmt::format("{:.5g} TFLOP/s", peak.in(teraflop / second))});
  }

  void lower_link(auto tier, const char* path, std::optional<double> ratio, int ranks) {
    const auto scale = [&](System& tried, double share) { (tried.*tier).bandwidth *= share; };
    const auto rate = [&](const Device& device) {
      return second / all_reduce_time(device, ranks, scored_mebibytes * mebibyte);
    };
    lower_bandwidth((system.*tier).bandwidth, solve(ratio, scale, rate), path);
  }

  System healthy_;
  Engine engine_;
  int gpus_;
  const Readings* readings_;
};

}  // namespace

Lowered lowered(const System& healthy, int gpus, const Readings& readings,
                std::initializer_list<std::string_view> axes) {
  Shortfall shortfall(healthy, gpus, readings);
  for (const std::string_view axis : axes) shortfall.lower(axis);
  return {shortfall.system, shortfall.settings};
}

}  // namespace llmsim
