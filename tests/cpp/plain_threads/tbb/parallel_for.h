#pragma once

#include <thread>
#include <vector>

#include "task_arena.h"

namespace tbb {

struct simple_partitioner {};

template <typename Index>
struct blocked_range {
  blocked_range(Index first, Index last, Index = 1) : first(first), last(last) {}
  Index begin() const { return first; }
  Index end() const { return last; }
  Index size() const { return last - first; }

  Index first;
  Index last;
};

/// Neighbours go to different threads, and only the start and the end of the loop order them. So
/// TSan sees a race between tasks however they happen to run.
template <typename Index>
void parallel_for(const blocked_range<Index>& range, const auto& body, simple_partitioner) {
  const auto threads = static_cast<Index>(task_arena::current_threads);
  const auto work = [&](Index thread) {
    for (Index i = range.first + thread; i < range.last; i += threads)
      body(blocked_range<Index>(i, i + 1));
  };
  std::vector<std::jthread> helpers;
  for (Index thread = 1; thread < threads; ++thread) helpers.emplace_back(work, thread);
  work(0);
}

}  // namespace tbb
