#include "search/question.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <numeric>
#include <ranges>

#include "base/parallel.hpp"
#include "serving/layouts.hpp"
#include "specs/checks.hpp"
#include "specs/layout.hpp"

namespace llmsim {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int widest_tp = 1024;
constexpr auto poll_interval = std::chrono::milliseconds(20);

/// Pinned degrees that no layout of any size can keep are bad input, not a tight limit.
void check_pins(const Model& model, const LayoutPins& pins, const std::string& flags) {
  Layout layout{.tp = pins.tp.value_or(1),
                .pp = pins.pp.value_or(1),
                .ep = pins.ep.value_or(1),
                .attention_dp = pins.attention_dp.value_or(1),
                .overlap = pins.overlap.value_or(false)};
  const Layout split{.tp = layout.tp,
                     .decode_cp = pins.tp ? pins.decode_cp.value_or(1) : 1,
                     .prefill_cp = pins.prefill_cp.value_or(1)};
  const bool splits = split.decode_cp > 1 || split.prefill_cp > 1;
  if (const auto fault = layout_fault(model, split, flags); splits && fault)
    throw InputError(*fault);
  const int parts = pins.decode_cp.value_or(1);
  if (parts > 1 && std::ranges::none_of(std::views::iota(1, widest_tp + 1), [&](int tp) {
        return runs(model, {.tp = tp, .decode_cp = parts});
      })) {
    throw InputError(fmt::format(
        "--decode-cp: no --tp gives {} copies of the cache of {} to split; leave it to the search",
        parts, model.name));
  }
  const int widest = 2 * layout.worker_gpus() * layout.ep;
  if (!dividing_layouts(model, pins, widest).empty()) return;
  if (!pins.attention_dp && has_experts(model)) layout.attention_dp = layout.ep;
  throw InputError(layout_fault(model, layout, flags)
                       .value_or(fmt::format("{}tp: no layout of {} has the pinned degrees", flags,
                                             model.name)));
}

void check_question(const ResolvedJob& resolved, const Search& search) {
  check(search);
  check_pins(resolved.model, search.layout, "--");
  check_pins(resolved.model, search.prefill_layout, "--prefill-");
  if (resolved.demand.osl > 1) return;
  if (search.min_tok_s_per_user) {
    throw InputError(
        "--min-tok-s-per-user: one output token has no speed; limit --max-ttft instead, or raise "
        "--osl");
  }
  if (search.mode == Mode::disaggregated) {
    throw InputError(
        "--osl: 1 leaves a decode pool nothing to do; give 2 or more, or --mode aggregated");
  }
}

/// A checked search, with what its systems share.
class Inquiry {
 public:
  Inquiry(const ResolvedJob& resolved, const Search& search, Progress progress)
      : resolved_(&resolved),
        search_(&search),
        progress_(std::move(progress)),
        done_(search.systems.size()) {
    check_question(resolved, search);
    platforms_.reserve(search.systems.size());
    for (const System& system : search.systems)
      platforms_.push_back(make_platform(system, resolved));
    if (search.prefill_system) prefill_ = make_platform(*search.prefill_system, resolved);
  }

  void visit(std::size_t i, Crew& crew, const std::function<void(const Space&)>& visitor) {
    visitor({.resolved = resolved_,
             .search = search_,
             .platform = &platforms_[i],
             .prefill_platform = prefill_ ? &*prefill_ : &platforms_[i],
             .crew = &crew,
             .poll = [this, i](double done) { poll(i, done); }});
    done_[i] = 1;
  }

 private:
  /// Only the thread that asked comes here.
  void poll(std::size_t i, double done) {
    if (!progress_ || Clock::now() - last_poll_ < poll_interval) return;
    last_poll_ = Clock::now();
    done_[i] = std::max(done_[i].load(), done);
    progress_(std::accumulate(done_.begin(), done_.end(), 0.0) / static_cast<double>(done_.size()));
  }

  const ResolvedJob* resolved_;
  const Search* search_;
  Progress progress_;
  std::vector<std::atomic<double>> done_;  ///< For each system.
  std::vector<Platform> platforms_;
  std::optional<Platform> prefill_;
  Clock::time_point last_poll_;
};

}  // namespace

void for_each_space(const ResolvedJob& resolved, const Search& search, const Progress& progress,
                    const std::function<void(const Space&)>& visit) {
  Inquiry inquiry(resolved, search, progress);
  Crew crew(search.threads.value_or(available_threads()));
  for (std::size_t i = 0; i < search.systems.size(); ++i) inquiry.visit(i, crew, visit);
}

Time for_all_spaces(const ResolvedJob& resolved, const Search& search, const Progress& progress,
                    const std::function<void(std::size_t, const Space&)>& visit) {
  check(search);
  Crew crew(search.threads.value_or(available_threads()));
  crew.for_each(2, [](std::size_t) {});  // Its threads start while the engines load.
  Inquiry inquiry(resolved, search, progress);
  const Clock::time_point began = Clock::now();
  crew.for_each(search.systems.size(), [&](std::size_t i) {
    inquiry.visit(i, crew, [&](const Space& space) { visit(i, space); });
  });
  return std::chrono::duration<double>(Clock::now() - began).count() * second;
}

}  // namespace llmsim
