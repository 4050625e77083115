#include "search/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace llmsim {

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task,
                  const std::function<void(double)>& poll) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_lock;
  std::exception_ptr failure;
  const auto work = [&](bool polls) {
    try {
      for (std::size_t i = next++; i < count; i = next++) {
        if (polls) poll(static_cast<double>(i) / static_cast<double>(count));
        task(i);
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(failure_lock);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < std::min(count, static_cast<std::size_t>(threads)); ++i)
      others.emplace_back(work, false);
    work(static_cast<bool>(poll));
  }
  if (failure) std::rethrow_exception(failure);
}

Progress stretch_of(const Progress& progress, double from, double to) {
  return [progress, from, to](double done) {
    if (progress) progress(from + done * (to - from));
  };
}

int available_threads() {
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace llmsim
