#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "search/space.hpp"

namespace llmsim {

/// How one worker decodes at each batch when no prompt disturbs it. That is a decode pool's speed,
/// and a bound on an aggregated worker's. It remembers what it has timed, so one thread uses it at
/// a time.
class DecodeCurve {
 public:
  DecodeCurve(const Space& space, const Worker& worker);

  [[nodiscard]] const Worker& worker() const { return *worker_; }
  /// The most sequences that it holds.
  [[nodiscard]] int seats() const { return seats_; }
  [[nodiscard]] std::int64_t evaluated() const { return std::ssize(times_); }

  /// For all the later tokens of a request.
  [[nodiscard]] Time time_at(int batch) { return at(batch).time; }
  /// Tokens a second for a user.
  [[nodiscard]] double speed_at(int batch) { return at(batch).speed; }
  /// Output tokens a second for a GPU.
  [[nodiscard]] double throughput_at(int batch) { return at(batch).throughput; }

 private:
  struct Known {
    int batch = 0;
    Time time;
    double speed = 0;
    double throughput = 0;
  };

  const Known& at(int batch);

  const Space* space_;
  const Worker* worker_;
  int seats_;
  std::vector<Known> times_;
};

/// The curves of the workers that have a seat, those likeliest to reach the frontier first. The
/// order changes only how soon the rest are ruled out.
[[nodiscard]] std::vector<DecodeCurve> ranked_curves(const Space& space,
                                                     const std::vector<Worker>& workers);

/// The curves in ever larger groups. Each is pruned by those before it and not by its own finds, so
/// the work done is the same on any number of threads.
[[nodiscard]] std::vector<std::span<DecodeCurve>> waves_of(std::span<DecodeCurve> curves);

}  // namespace llmsim
