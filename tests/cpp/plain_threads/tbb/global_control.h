#pragma once

#include <cstddef>
#include <new>

namespace tbb {

struct global_control {
  enum parameter { max_allowed_parallelism };
  static std::size_t active_value(parameter) { return 4; }  // However few the cores are.
};

struct attach {};

struct task_scheduler_handle {
  task_scheduler_handle() = default;
  explicit task_scheduler_handle(attach) {}
  explicit operator bool() const { return false; }
};

inline bool finalize(task_scheduler_handle&, std::nothrow_t) { return true; }

}  // namespace tbb
