#include <algorithm>
#include <cmath>
#include <numeric>

#include "llmsim/cluster.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

constexpr std::size_t fewest_before = 3;
constexpr std::size_t most_before = 26;  // Half a year of weekly runs.
constexpr std::size_t most_after = 12;   // A fall that is older than this is the new level.
// A few values say little about their noise, so it is pulled toward a usual one, with this weight.
constexpr double usual_noise = 0.03;
constexpr double usual_noise_weight = 8;
constexpr double least_drop = 0.05;
// In standard errors. Many older falls are tested, so each must stand out more.
constexpr double newest_threshold = 2.9;
constexpr double older_threshold = 3.5;

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

std::optional<Regression> find_regression(std::span<const double> series) {
  std::vector<double> logs;
  for (const double value : series) {
    if (!(value > 0) || !std::isfinite(value))
      throw InputError("a series must hold positive numbers");
    logs.push_back(std::log(value));
  }
  std::optional<Regression> found;
  double strongest = 1;
  for (std::size_t after = 1; after <= most_after && after + fewest_before <= logs.size();
       ++after) {
    const std::size_t since = logs.size() - after;
    const std::span<const double> before =
        std::span(logs).first(since).last(std::min(since, most_before));
    const auto count = static_cast<double>(before.size());
    const double level = mean_of(before);
    double squares = usual_noise_weight * usual_noise * usual_noise;
    for (const double value : before) squares += (value - level) * (value - level);
    const double noise = std::sqrt(squares / (usual_noise_weight + count - 1));

    const double fall = level - mean_of(std::span(logs).last(after));
    const double strength = fall / (noise * std::sqrt(1 / count + 1 / static_cast<double>(after))) /
                            (after == 1 ? newest_threshold : older_threshold);
    const bool recovered = level - logs.back() < fall / 2;
    if (strength <= strongest || recovered || -std::expm1(-fall) < least_drop) continue;
    strongest = strength;
    found = {.since = since, .drop = -std::expm1(-fall), .noise = noise};
  }
  return found;
}

}  // namespace llmsim
