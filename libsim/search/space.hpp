#pragma once

#include <cstdint>
#include <functional>
#include <ranges>
#include <vector>

#include "base/parallel.hpp"
#include "llmsim/scenario.hpp"
#include "search/pareto.hpp"
#include "search/size_tally.hpp"
#include "serving/layouts.hpp"
#include "serving/resolved_job.hpp"
#include "serving/worker.hpp"

namespace llmsim {

/// A prefill pool is not planned beyond this load. The last percent of throughput would be bought
/// with a queue that grows without limit.
inline constexpr double most_prefill_load = 0.98;

/// The search of one system.
struct Space {
  const ResolvedJob* resolved;
  const Search* search;
  const Platform* platform;
  const Platform* prefill_platform;
  Crew* crew;
  std::function<void(double)> poll;  ///< Takes the share of this system's search that is done.
  /// Only the point with the most throughput is wanted. The rest of the front may be wrong.
  bool best_only = false;
  /// If set, the best point of each size is wanted. They go here, and the front stays empty.
  SizeTally* tally = nullptr;

  /// A poll for one stretch of the search.
  [[nodiscard]] std::function<void(double)> stretch(double from, double to) const;

  /// The throughput that a point of this speed must reach to matter.
  [[nodiscard]] double to_beat(const std::vector<Candidate>& front, double speed) const {
    return throughput_at(front, best_only ? 0 : speed);
  }

  /// The same for a point of a known size.
  [[nodiscard]] double to_beat(const std::vector<Candidate>& front, double speed, int gpus) const {
    return tally != nullptr ? tally->to_beat(gpus) : to_beat(front, speed);
  }

  /// Puts a point that matters in the tally, or else among those `found`.
  void keep(const Candidate& candidate, std::vector<Candidate>& found) const {
    if (tally != nullptr) {
      tally->add(candidate);
    } else {
      found.push_back(candidate);
    }
  }

  [[nodiscard]] bool within_limits(const Candidate& candidate) const;

  /// Whether the search may put two pools together.
  [[nodiscard]] bool pairs(const Layout& prefill, const Layout& decode) const;

  /// Why the search offers no layout at all on a platform. Empty if it does.
  [[nodiscard]] std::vector<std::string> obstacles(const Platform& on) const;

  /// The workers that decode: aggregated ones and those of a decode pool, as the mode allows.
  [[nodiscard]] Wanted decoders() const;
  [[nodiscard]] Wanted readers() const;
};

/// What a search has found so far.
struct SearchState {
  std::vector<Candidate> front;
  std::int64_t evaluated = 0;
  /// For conversations, the aggregated points that two pools beat, since those may yet lose users.
  std::vector<Candidate> fallback;
  std::vector<Worker> workers;  ///< Those to which the candidates point.
  std::vector<Worker> readers;

  /// Takes in what others found.
  void add(const std::vector<SearchState>& parts);
};

/// The workers of every offered layout that has room for one request of `context` tokens. A layout
/// has one for each way in which its roles exchange tokens; `Worker::offered` names those roles.
[[nodiscard]] std::vector<Worker> fitting_workers(const Space& space, const Platform& platform,
                                                  const Wanted& wanted, double context);

/// The batch at each place of a grid.
struct GridBatch {
  int most = 0;

  [[nodiscard]] int operator()(int place) const;
};
using BatchGrid = std::ranges::transform_view<std::ranges::iota_view<int, int>, GridBatch>;

/// The batch sizes tried, up to and including `most`: every one to 32, then 16 to each doubling.
/// They do not depend on any limit, so a looser limit can only add points.
[[nodiscard]] BatchGrid batch_grid(int most);

/// The prefill chunks tried: the pinned one, or powers of two.
[[nodiscard]] std::vector<int> chunk_grid(const Search& search, const Device& device);

/// Both modes, or the one asked for, on one system.
[[nodiscard]] SearchState search_system(const Space& space);

}  // namespace llmsim
