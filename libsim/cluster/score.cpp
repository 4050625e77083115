#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "cluster/profiles.hpp"
#include "cluster/readings.hpp"
#include "cluster/shortfall.hpp"
#include "economics/ownership.hpp"
#include "economics/token_cost.hpp"

namespace llmsim {
namespace {

constexpr std::size_t fewest_repeats = 3;
// A part this near to its expectation is within the error of the prediction.
constexpr double healthy_ratio = 0.95;

/// The mean coefficient of variation of the tests that were repeated, or else the one that is
/// stated.
std::optional<double> variation_of(const Readings& readings) {
  std::map<std::string, std::vector<double>> tests;
  for (const ClusterReading& reading : readings) {
    if (reading.part != "stability") tests[reading.test].push_back(reading.ratio);
  }
  double sum = 0;
  int repeated = 0;
  for (const auto& [test, ratios] : tests) {
    if (ratios.size() < fewest_repeats) continue;
    const auto count = static_cast<double>(ratios.size());
    const double mean = std::reduce(ratios.begin(), ratios.end()) / count;
    double squares = 0;
    for (const double ratio : ratios) squares += (ratio - mean) * (ratio - mean);
    sum += std::sqrt(squares / (count - 1)) / mean;
    ++repeated;
  }
  if (repeated > 0) return sum / repeated;
  const std::optional<double> stated = median_ratio(readings, "stability");
  return stated ? std::optional(healthy_variation / *stated) : std::nullopt;
}

std::vector<PartScore> scored(std::span<const Weighted> parts, const Readings& readings,
                              std::optional<double> variation) {
  std::vector<PartScore> scores;
  for (const auto& [name, weight] : parts) {
    PartScore part{
        .name = std::string(name),
        .weight = weight,
        .ratio = median_ratio(readings, name),
        .readings = static_cast<int>(std::ranges::count(readings, name, &ClusterReading::part))};
    // The network is the weaker tier, and the one that differs most among providers.
    if (const auto across = median_ratio(readings, name, true); across && name == "interconnect")
      part.ratio = across;
    if (name == "stability" && variation)
      part.ratio = healthy_variation / std::max(*variation, 1e-4);
    if (part.ratio) part.score = 100 * std::min(1.0, *part.ratio);
    scores.push_back(part);
  }
  return scores;
}

std::optional<double> composite(const std::vector<PartScore>& parts) {
  double sum = 0;
  double weights = 0;
  for (const PartScore& part : parts) {
    sum += part.weight * part.score.value_or(0);
    weights += part.score ? part.weight : 0;
  }
  return weights > 0 ? std::optional(sum / weights) : std::nullopt;
}

std::string grade_for(double score) {
  constexpr auto floors = std::to_array<Weighted>({{"A+", 94},
                                                   {"A", 90},
                                                   {"A-", 87},
                                                   {"B+", 84},
                                                   {"B", 80},
                                                   {"B-", 75},
                                                   {"C", 65},
                                                   {"D", 50},
                                                   {"F", 0}});
  return std::string(std::ranges::find_if(floors, [&](const Weighted& grade) {
                       return score >= grade.weight;
                     })->name);
}

std::vector<Penalty> penalties_of(const System& healthy, const System& weak, int gpus) {
  std::vector<Penalty> penalties;
  const auto add = [&](const char* profile, const auto& run) {
    const ProfileRun before = run(healthy);
    const ProfileRun after = run(weak);
    if (!before.value || !after.value) return;
    Penalty penalty{.profile = profile, .factor = before.tok_s_per_gpu / after.tok_s_per_gpu};
    if (const std::optional<MoneyRate> price = fleet_cost(healthy, 1)) {
      penalty.healthy = cost_per_million(*price, before.tok_s_per_gpu);
      penalty.actual = cost_per_million(*price, after.tok_s_per_gpu);
    }
    penalties.push_back(penalty);
  };
  add("TRAIN_LARGE",
      [&](const System& system) { return run_training_profile(system, gpus, true); });
  add("TRAIN_MEDIUM",
      [&](const System& system) { return run_training_profile(system, gpus, false); });
  add("INFER_BATCH", [&](const System& system) { return run_serving_profile(system, gpus, 64); });
  return penalties;
}

}  // namespace

Scorecard cluster_score(const System& system, int gpus, const ClusterResults& results) {
  Scorecard card{.price_estimated = price_is_estimated(system)};
  const Readings readings = readings_of(system, gpus, results, card);
  card.variation = variation_of(readings);
  card.axes = scored(cluster_axes, readings, card.variation);
  card.profiles = scored(cluster_profiles, readings, {});
  card.axis_score = composite(card.axes);
  card.profile_score = composite(card.profiles);
  // Running the same each time says nothing of running well.
  const auto shows_speed = [](const PartScore& axis) {
    return axis.score && axis.name != "stability";
  };
  if (card.profile_score && std::ranges::none_of(card.axes, shows_speed)) card.axis_score.reset();
  const std::optional<double> either = card.axis_score ? card.axis_score : card.profile_score;
  if (!either) {
    throw InputError("the results measure no axis and no profile" +
                     (card.warnings.empty() ? "; `llmsim cluster expect` lists what to run"
                                            : ": " + card.warnings.front()));
  }
  card.score = (*either + card.profile_score.value_or(*either)) / 2;
  card.grade = grade_for(card.score);

  // Memory goes first, since a matmul also waits on it.
  card.shortfalls = lowered(system, gpus, readings, {"memory", "compute", "interconnect"}).settings;
  const PartScore& weakest = *std::ranges::min_element(
      card.axes, {}, [](const PartScore& axis) { return axis.ratio.value_or(1); });
  if (weakest.ratio.value_or(1) >= healthy_ratio) return card;
  card.weak_axis = weakest.name;
  const Lowered weak = lowered(system, gpus, readings, {weakest.name});
  if (!weak.settings.empty()) card.penalties = penalties_of(system, weak.system, gpus);
  return card;
}

}  // namespace llmsim
