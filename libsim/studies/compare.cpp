#include "llmsim/compare.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/blocks.hpp"
#include "base/parallel.hpp"
#include "options/scenario_file.hpp"
#include "specs/checker.hpp"
#include "studies/mixture.hpp"
#include "studies/shapley.hpp"
#include "studies/side.hpp"
#include "studies/software_shares.hpp"

namespace llmsim {
namespace {

/// The mixtures of two scenarios. An index has a bit for each cause that is taken from `b`.
struct Mixtures {
  const Scenario* a;
  const Scenario* b;
  std::vector<Cause> causes;  ///< Those that differ. The divisor, which needs no search, is last.
  std::vector<Side> sides;

  [[nodiscard]] Scenario at(std::size_t index) const {
    Scenario mixed = *a;
    for (std::size_t i = 0; i < causes.size(); ++i) {
      if ((index >> i & 1U) != 0) take_cause(mixed, *b, causes[i]);
    }
    return mixed;
  }
};

Mixtures search_mixtures(const Scenario& a, const Scenario& b, const CompareOptions& options,
                         Comparison& result, const Progress& progress) {
  Mixtures mixtures{.a = &a, .b = &b};
  Scenario moving = a;
  for (std::size_t i = 0; i < cause_names.size(); ++i) {
    const auto cause = static_cast<Cause>(i);
    const bool counts = cause != Cause::price_or_power || options.per != Per::gpu;
    if (take_cause(moving, b, cause) && counts) mixtures.causes.push_back(cause);
  }
  // Price and power only divide a throughput, unless its dollars include the watts that it draws.
  const bool metered = options.per == Per::dollar && std::holds_alternative<ServingScenario>(b);
  const bool divides = std::ranges::count(mixtures.causes, Cause::price_or_power) > 0 && !metered;
  mixtures.sides.resize(std::size_t{1} << mixtures.causes.size());
  const std::size_t searches = mixtures.sides.size() / (divides ? 2 : 1);

  const auto search = [&](std::size_t index) {
    Best best = Infeasible{};
    try {
      best = searched(on_threads(with_any_format(mixtures.at(index)), 1), {});
    } catch (const InputError& error) {  // One side's pins need not divide the other's model.
      best = Infeasible{.reason = error.what()};
    }
    for (std::size_t i = index; i < mixtures.sides.size(); i += searches)
      mixtures.sides[i] = side_of(best, mixtures.at(i), options.per);
  };
  parallel_for(searches, options.threads.value_or(available_threads()), search, progress);
  mixtures.sides.front() = result.a;
  mixtures.sides.back() = result.b;
  result.mixtures = static_cast<int>(searches);
  for (std::size_t i = 0; i < searches; ++i)
    result.infeasible_mixtures += mixtures.sides[i].throughput ? 0 : 1;
  return mixtures;
}

std::vector<WaterfallStep> waterfall_of(const Mixtures& mixtures, std::vector<Cause> order) {
  order.insert(order.end(), mixtures.causes.begin(), mixtures.causes.end());
  std::vector<WaterfallStep> steps;
  std::vector<Cause> pending;
  std::size_t index = 0;
  double before = mixtures.sides.front().throughput.value_or(0);
  for (const Cause cause : order) {
    const auto found = std::ranges::find(mixtures.causes, cause);
    const std::size_t bit = std::size_t{1}
                            << static_cast<std::size_t>(found - mixtures.causes.begin());
    if (found == mixtures.causes.end() || (index & bit) != 0) continue;
    index |= bit;
    pending.push_back(cause);
    const Side& side = mixtures.sides[index];
    if (!side.throughput) continue;
    steps.push_back(
        {.causes = std::exchange(pending, {}), .factor = *side.throughput / before, .side = side});
    before = *side.throughput;
  }
  return steps;
}

std::vector<CauseShare> shares_of(const Mixtures& mixtures) {
  std::vector<std::optional<double>> logs;
  logs.reserve(mixtures.sides.size());
  for (const Side& side : mixtures.sides)
    logs.push_back(side.throughput ? std::optional(std::log(*side.throughput)) : std::nullopt);
  const std::vector<double> gains = shapley_values(logs);
  std::vector<CauseShare> shares(cause_names.size());
  for (std::size_t i = 0; i < shares.size(); ++i) shares[i].cause = static_cast<Cause>(i);
  for (std::size_t i = 0; i < gains.size(); ++i)
    shares[static_cast<std::size_t>(mixtures.causes[i])].factor = std::exp(gains[i]);
  return shares;
}

void require_same_unit(const Scenario& a, const Scenario& b) {
  const auto counts_samples = [](const Scenario& scenario) {
    const auto* training = std::get_if<TrainingScenario>(&scenario);
    return training != nullptr && lists_operators(training->job.model);
  };
  if (counts_samples(a) != counts_samples(b))
    throw InputError("one scenario counts samples and the other tokens; compare two of one kind");
}

}  // namespace

Scenario load_scenario(const std::string& name_or_path, const Settings& settings) {
  return read_scenario(load_scenario_file(name_or_path, settings));
}

std::string to_string(Cause cause) {
  return std::string(cause_names.at(static_cast<std::size_t>(cause)));
}

Comparison compare(const Scenario& a, const Scenario& b, const CompareOptions& options,
                   const Progress& progress) {
  if (a.index() != b.index())
    throw InputError("one scenario serves and the other trains; compare two of one kind");
  require_same_unit(a, b);
  Checker().within("threads", options.threads, {1, 4096});
  const Scenario from = on_threads(spelt_out(a), options.threads);
  const Scenario to = on_threads(spelt_out(b), options.threads);
  const Progress waiting = stretch_of(progress, 0, 0);
  Comparison result{.a = whole_side(from, options.per, waiting),
                    .b = whole_side(to, options.per, waiting),
                    .mixtures = 2};
  if (!result.a.throughput || !result.b.throughput) return result;
  result.ratio = *result.b.throughput / *result.a.throughput;
  if (!options.attribute) return result;

  const bool splits = projection_alone_differs(from, to);
  const Mixtures mixtures = search_mixtures(from, to, options, result, splits ? waiting : progress);
  result.waterfall = waterfall_of(mixtures, options.order);
  result.shares = shares_of(mixtures);
  if (splits) result.software_shares = software_shares(from, to, options.threads, progress);
  return result;
}

}  // namespace llmsim
