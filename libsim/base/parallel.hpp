#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <thread>

#include "llmsim/progress.hpp"

namespace llmsim {

/// A oneTBB arena, whose threads stay at hand from one loop to the next. One thread owns it.
class Crew {
 public:
  /// `threads` counts the owner. No more run than the machine has cores.
  explicit Crew(int threads);
  ~Crew();

  /// Runs `task(i)` for each i below `count`. The owner takes part, and calls `poll(done)` between
  /// its tasks. Rethrows the exception of `poll`, or else that of the lowest i. A task may start a
  /// loop of its own, and an exception of any `poll` stops all that are running.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task,
                const std::function<void(double)>& poll = {});

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;  ///< Null if the owner works alone.
  std::thread::id owner_ = std::this_thread::get_id();
  std::exception_ptr interruption_;  ///< Set before `interrupted_`.
  std::atomic<bool> interrupted_ = false;
  std::atomic<int> loops_ = 0;  ///< Those that are running.
};

/// One loop, on a crew of its own.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task,
                  const std::function<void(double)>& poll = {});

/// Reports part of a job as the stretch from `from` to `to` of the whole.
[[nodiscard]] Progress stretch_of(const Progress& progress, double from, double to);

/// The cores of this machine.
[[nodiscard]] int available_threads();

}  // namespace llmsim
