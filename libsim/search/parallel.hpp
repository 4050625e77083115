#pragma once

#include <cstddef>
#include <functional>

#include "llmsim/progress.hpp"

namespace llmsim {

/// Runs `task(i)` for each i below `count` on up to `threads` threads. The calling thread takes
/// part, and calls `poll(done)` between its tasks. The first exception stops all and is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task,
                  const std::function<void(double)>& poll = {});

/// Reports part of a job as the stretch from `from` to `to` of the whole.
[[nodiscard]] Progress stretch_of(const Progress& progress, double from, double to);

/// The cores of this machine.
[[nodiscard]] int available_threads();

}  // namespace llmsim
