#include "search/training_space.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "base/parallel.hpp"
#include "specs/layout.hpp"
#include "specs/training_layout.hpp"
#include "training/step.hpp"

namespace llmsim {
namespace {

/// The divisors of `whole`, or the pinned one among them.
std::vector<int> degrees_of(int whole, std::optional<int> pin) {
  if (pin) return whole % *pin == 0 ? std::vector{*pin} : std::vector<int>{};
  std::vector<int> divisors;
  for (int low = 1; low <= whole / low; ++low) {
    if (whole % low != 0) continue;
    divisors.push_back(low);
    if (low != whole / low) divisors.push_back(whole / low);
  }
  std::ranges::sort(divisors);
  return divisors;
}

/// For each size of chunk, the fewest chunks. More of them would only add sends.
std::vector<int> chunk_counts(int depth, int pp, std::optional<int> pin) {
  if (pin || pp == 1) return {pin.value_or(1)};
  const int layers = stage_layers(depth, pp);
  std::vector<int> counts{1};
  for (int chunks = 2; chunks <= layers; ++chunks) {
    if (stage_layers(layers, chunks) < stage_layers(layers, counts.back()))
      counts.push_back(chunks);
  }
  return counts;
}

std::vector<Sharding> shardings_for(const TrainingLayout& layout, std::optional<Sharding> pin) {
  using enum Sharding;
  if (pin) return {*pin};
  return layout.pp == 1 ? std::vector{none, zero1, zero2, fsdp} : std::vector{none, zero1};
}

std::vector<Recompute> recomputations(std::optional<Recompute> pin) {
  using enum Recompute;
  return pin ? std::vector{*pin} : std::vector{none, selective, full};
}

/// Every `tp`, `cp`, `pp`, `dp` and `ep` that can run, in groups that share their layers' costs.
std::vector<std::vector<TrainingLayout>> families(const TrainingJob& job,
                                                  const TrainingSearch& pins) {
  std::map<std::tuple<int, int, int, int>, std::vector<TrainingLayout>> groups;
  for (const int tp : degrees_of(pins.gpus, pins.tp)) {
    if (!splits_over(job.model, tp)) continue;
    for (const int cp : degrees_of(pins.gpus / tp, pins.cp)) {
      for (const int pp : degrees_of(pins.gpus / tp / cp, pins.pp)) {
        const int dp = pins.gpus / tp / cp / pp;
        if (pins.dp.value_or(dp) != dp || job.global_batch % dp != 0) continue;
        for (const int ep : degrees_of(has_experts(job.model) ? pins.gpus / pp : 1, pins.ep)) {
          const TrainingLayout layout{.tp = tp, .cp = cp, .pp = pp, .dp = dp, .ep = ep};
          if (runs(job, layout))
            groups[{tp, cp, ep, expert_group(job.model, layout)}].push_back(layout);
        }
      }
    }
  }
  std::vector<std::vector<TrainingLayout>> all;
  all.reserve(groups.size());
  for (auto& [key, layouts] : groups) all.push_back(std::move(layouts));
  return all;
}

/// Doublings and halvings, plus one for each other choice that differs.
double distance_from(const TrainingSearch& wish, const TrainingLayout& layout) {
  const auto doublings = [](std::optional<int> pin, int value) {
    return pin && *pin != value ? std::abs(std::log2(1.0 * value / *pin)) : 0;
  };
  return doublings(wish.tp, layout.tp) + doublings(wish.cp, layout.cp) +
         doublings(wish.pp, layout.pp) + doublings(wish.dp, layout.dp) +
         doublings(wish.ep, layout.ep) + doublings(wish.micro_batch, layout.micro_batch) +
         doublings(wish.virtual_stages, layout.virtual_stages) +
         (wish.sharding.value_or(layout.sharding) != layout.sharding ? 1 : 0) +
         (wish.recompute.value_or(layout.recompute) != layout.recompute ? 1 : 0);
}

void keep_leaner(std::optional<TrainingPoint>& leanest, const TrainingPoint& point) {
  if (!leanest || point.memory.allocated() < leanest->memory.allocated()) leanest = point;
}

/// Searches the layouts of one family.
class FamilySurvey {
 public:
  FamilySurvey(const TrainingSetup& setup, const TrainingSearch& pins, const TrainingSearch& wish,
               const TrainingLayout& member)
      : resolved_(setup.resolved),
        training_device_(setup.training_device),
        pins_(pins),
        wish_(wish),
        layers_(build_layers(resolved_, member, setup.system.scale_up.domain)) {}

  /// Tries every micro-batch and schedule for one set of degrees.
  void visit(TrainingLayout layout, Survey& found) {
    const StagedGraph graph = build_graph(layers_, layout.pp);
    const std::vector<int> chunks = chunk_counts(graph.depth, layout.pp, pins_.virtual_stages);
    const std::vector<Sharding> shardings = shardings_for(layout, pins_.sharding);
    std::optional<Contender> best;
    for (const int size : degrees_of(resolved_.job.global_batch / layout.dp, pins_.micro_batch)) {
      layout.micro_batch = size;
      bool any_fits = false;
      for (const Recompute recompute : recomputations(pins_.recompute)) {
        layout.recompute = recompute;
        for (const int count : chunks) {
          layout.virtual_stages = count;
          if (!runs(resolved_.job, layout)) continue;
          const LayerCosts& costs = costs_for(layout);
          for (const Sharding sharding : shardings) {
            layout.sharding = sharding;
            if (weigh(layout, graph, costs, best, found)) any_fits = true;
          }
        }
      }
      if (!any_fits) break;  // A larger micro-batch never takes less memory.
    }
    if (best) found.fitting.push_back(*best);
  }

 private:
  const LayerCosts& costs_for(const TrainingLayout& layout) {
    const auto [entry, added] =
        costs_.try_emplace({layout.micro_batch, layout.recompute, layout.virtual_stages > 1});
    if (added) entry->second = layer_costs(resolved_, *layers_, layout, training_device_);
    return entry->second;
  }

  /// Returns whether the layout fits.
  bool weigh(const TrainingLayout& layout, const StagedGraph& graph, const LayerCosts& costs,
             std::optional<Contender>& best, Survey& found) const {
    ++found.evaluated;
    TrainingPoint point{
        .layout = layout,
        .memory = fullest_rank(resolved_, graph, costs.footprints, layout, training_device_)};
    if (!fits(point.memory) || point.memory.host > training_device_.device.tiers.front().capacity) {
      keep_leaner(found.leanest, point);
      return false;
    }
    point.parts = step_parts(resolved_, graph, costs, layout, training_device_);
    point.step = point.parts.total();
    const Contender contender{point, distance_from(wish_, layout)};
    if (!best || comes_before(contender, *best)) best = contender;
    return true;
  }

  const ResolvedTrainingJob& resolved_;
  const TrainingDevice& training_device_;
  const TrainingSearch& pins_;
  const TrainingSearch& wish_;
  std::shared_ptr<const Layers> layers_;
  std::map<std::tuple<int, Recompute, bool>, LayerCosts> costs_;
};

}  // namespace

bool comes_before(const Contender& a, const Contender& b) {
  return std::tie(a.distance, a.point.step, a.point.layout) <
         std::tie(b.distance, b.point.step, b.point.layout);
}

Survey survey(const TrainingSetup& setup, const TrainingSearch& pins, const TrainingSearch& wish,
              const Progress& progress) {
  const auto groups = families(setup.resolved.job, pins);
  std::vector<Survey> parts(groups.size());
  const auto task = [&](std::size_t i) {
    FamilySurvey family(setup, pins, wish, groups[i].front());
    for (const TrainingLayout& layout : groups[i]) family.visit(layout, parts[i]);
  };
  parallel_for(groups.size(), pins.threads.value_or(available_threads()), task, progress);

  Survey all;
  for (const Survey& part : parts) {
    all.fitting.insert(all.fitting.end(), part.fitting.begin(), part.fitting.end());
    if (part.leanest) keep_leaner(all.leanest, *part.leanest);
    all.evaluated += part.evaluated;
  }
  std::ranges::sort(all.fitting, comes_before);
  return all;
}

}  // namespace llmsim
