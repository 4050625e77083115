#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "llmsim/progress.hpp"

namespace llmsim {

/// Threads that are kept from one loop to the next, for work whose loops are too short to pay for
/// starting their own. One thread owns a crew, and its loops do not nest.
class Crew {
 public:
  /// `threads` counts the owner. The others start when a loop first has work for them.
  explicit Crew(int threads);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  Crew(Crew&&) = delete;
  Crew& operator=(Crew&&) = delete;
  ~Crew();

  /// Runs `task(i)` for each i below `count`. The owner takes part, and calls `poll(done)` between
  /// its tasks. The first exception stops all and is rethrown.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& task,
                const std::function<void(double)>& poll = {});

 private:
  struct Tasks;

  void help();
  void wait_until(const std::function<bool()>& ready);
  void wake_all();

  std::size_t threads_;
  std::atomic<Tasks*> tasks_ = nullptr;  ///< Those of the loop under way.
  std::atomic<std::size_t> loops_ = 0;   ///< Begun so far.
  std::atomic<int> helping_ = 0;         ///< Helpers that may be using `tasks_`.
  std::atomic<bool> dismissed_ = false;
  std::mutex sleep_lock_;
  std::condition_variable changed_;
  std::vector<std::jthread> helpers_;  ///< Last, so that they end before what they use.
};

/// One loop, on a crew of its own.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task,
                  const std::function<void(double)>& poll = {});

/// Reports part of a job as the stretch from `from` to `to` of the whole.
[[nodiscard]] Progress stretch_of(const Progress& progress, double from, double to);

/// The cores of this machine.
[[nodiscard]] int available_threads();

}  // namespace llmsim
