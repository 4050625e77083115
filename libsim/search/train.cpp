#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/blocks.hpp"
#include "llmsim/training.hpp"
#include "options/training_options.hpp"
#include "search/best.hpp"
#include "search/training_space.hpp"
#include "specs/training_layout.hpp"

namespace llmsim {
namespace {

constexpr std::size_t reported_layouts = 10;

/// The given count, then the powers of two, nearest first.
std::vector<int> gpu_counts_near(int gpus) {
  std::vector<int> counts{gpus};
  for (int count = most_training_gpus; count > 0; count /= 2) {
    if (count != gpus) counts.push_back(count);
  }
  std::ranges::stable_sort(
      counts, {}, [&](int count) { return 1.0 * std::max(count, gpus) / std::min(count, gpus); });
  return counts;
}

/// Flags that override every pin of `wish` that must change.
std::string fix_for(const TrainingSearch& wish, const TrainingLayout& layout) {
  return fmt::format("use {}{}{}{}",
                     layout.gpus() == wish.gpus ? "" : fmt::format("--gpus {} ", layout.gpus()),
                     as_flags(layout), layout.ep == 1 && wish.ep > 1 ? " --ep 1" : "",
                     layout.pp == 1 && wish.virtual_stages > 1 ? " --virtual-stages 1" : "");
}

/// The layout that works with the least change to the pins, on other GPU counts if it must be.
std::string nearest_working(const TrainingSetup& setup, const TrainingSearch& wish,
                            const Progress& progress) {
  TrainingSearch open{.system = wish.system, .threads = wish.threads};
  for (const int gpus : gpu_counts_near(wish.gpus)) {
    open.gpus = gpus;
    const Survey found = survey(setup, open, wish, progress);
    if (!found.fitting.empty()) return fix_for(wish, found.fitting.front().point.layout);
  }
  if (lists_operators(setup.resolved.job.model))
    return "use a larger batch on more GPUs, --host-tables true, or a GPU with more memory";
  return "use shorter sequences, a larger batch, or a GPU with more memory";
}

/// Why no layout keeps the pins. What is open takes 1, but for `dp`, which takes the rest.
std::string pin_fault(const TrainingJob& job, const TrainingSearch& pins) {
  TrainingLayout layout = pinned_layout(pins);
  const double pinned = 1.0 * layout.tp * layout.cp * layout.pp * layout.dp;
  const bool all_pinned = pins.tp && pins.cp && pins.pp && pins.dp;
  if (std::fmod(pins.gpus, pinned) != 0 || (all_pinned && pinned != pins.gpus)) {
    return fmt::format("--gpus: {} {} tp x cp x pp x dp = {} x {} x {} x {}", pins.gpus,
                       all_pinned ? "is not" : "does not divide by", layout.tp, layout.cp,
                       layout.pp, layout.dp);
  }
  if (!pins.dp) layout.dp = pins.gpus / layout.gpus();
  // With the pipeline open, no one count of stages explains a count of chunks.
  if (!pins.pp) layout.virtual_stages = 1;
  if (const auto fault = layout_fault(job, layout)) return *fault;
  if (!pins.pp && pins.virtual_stages > 1) {
    return fmt::format(
        "--virtual-stages: no pipeline on {} GPUs has {} layers on a stage and a micro-batch for "
        "each stage",
        pins.gpus, pins.virtual_stages.value_or(1));
  }
  return fmt::format("--gpus: no layout of {} GPUs with these pins divides {}", pins.gpus,
                     job.model.name);
}

std::string memory_shortage(const TrainingPoint& leanest, const Device& device) {
  const TrainingMemory& memory = leanest.memory;
  if (const Bytes room = device.tiers.front().capacity; memory.host > room) {
    return fmt::format("the tables need {:.1f} GB of host memory for each GPU, which has {:.1f}",
                       memory.host.in(gigabyte), room.in(gigabyte));
  }
  return fmt::format(
      "the leanest layout ({}) needs {:.1f} GB on a GPU that has {:.1f}: weights {:.1f}, gradients "
      "{:.1f}, optimizer {:.1f}, activations {:.1f} and runtime {:.1f}",
      as_flags(leanest.layout), (memory.allocated() + memory.runtime).in(gigabyte),
      memory.capacity.in(gigabyte), memory.weights.in(gigabyte), memory.gradients.in(gigabyte),
      memory.optimizer.in(gigabyte), memory.activations.in(gigabyte), memory.runtime.in(gigabyte));
}

}  // namespace

std::optional<TrainingPoint> best_point(const TrainingScenario& scenario,
                                        const Progress& progress) {
  const TrainingSearch& search = scenario.search;
  check(search);
  const TrainingSetup setup = make_training_setup(scenario.job, search.system);
  const Survey found = survey(setup, search, search, progress);
  if (found.fitting.empty()) return std::nullopt;
  return account_for(setup, {found.fitting.front().point}).points.front();
}

Outcome<Training> train(const TrainingJob& job, const TrainingSearch& search,
                        const Progress& progress) {
  check(search);
  return train(make_training_setup(job, search.system), search, progress);
}

Outcome<Training> train(const TrainingSetup& setup, const TrainingSearch& search,
                        const Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  const Survey found = survey(setup, search, search, progress);
  if (found.fitting.empty()) {
    // Edited layers suit one layout, so they cannot be tried on others.
    const std::string fix = setup.resolved.edited ? "build the graph again for a layout that works"
                                                  : nearest_working(setup, search, progress);
    if (!found.leanest)
      throw InputError(pin_fault(setup.resolved.job, search) + ". Nearest fix: " + fix);
    return Infeasible{.system = search.system.name,
                      .limit = "memory",
                      .reason = memory_shortage(*found.leanest, setup.training_device.device),
                      .fix = fix};
  }

  std::vector<TrainingPoint> points(std::min(found.fitting.size(), reported_layouts));
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = found.fitting[i].point;
  Training training = account_for(setup, std::move(points));
  training.evaluated = found.evaluated;
  training.search_time =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() * second;
  return training;
}

}  // namespace llmsim
