#pragma once

// This folder stands in for oneTBB under TSan; see cmake/sanitizers.cmake.

namespace tbb {

class task_arena {
 public:
  static inline thread_local int current_threads = 1;

  void initialize(int threads) { threads_ = threads; }
  int max_concurrency() const { return threads_; }
  void execute(const auto& work) const {
    current_threads = threads_;
    work();
  }

 private:
  int threads_ = 1;
};

}  // namespace tbb
