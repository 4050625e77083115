#include "base/parallel.hpp"

#include <algorithm>
#include <chrono>
#include <exception>

namespace llmsim {

struct Crew::Tasks {
  std::size_t count;
  std::size_t grain;  ///< Taken at once. Neighbours share cache lines, so they share a thread.
  const std::function<void(std::size_t)>* task;
  std::atomic_flag failed;
  std::exception_ptr failure;
  alignas(64) std::atomic<std::size_t> next = 0;

  void work(const std::function<void(double)>& poll) {
    try {
      for (std::size_t first = next.fetch_add(grain); first < count && !failed.test();
           first = next.fetch_add(grain)) {
        for (std::size_t i = first; i < std::min(count, first + grain) && !failed.test(); ++i) {
          if (poll) poll(static_cast<double>(i) / static_cast<double>(count));
          (*task)(i);
        }
      }
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
};

Crew::Crew(int threads) : threads_(static_cast<std::size_t>(std::max(1, threads))) {}

Crew::~Crew() {
  dismissed_ = true;
  wake_all();
}

void Crew::for_each(std::size_t count, const std::function<void(std::size_t)>& task,
                    const std::function<void(double)>& poll) {
  while (helpers_.size() + 1 < std::min(count, threads_)) helpers_.emplace_back([this] { help(); });
  constexpr std::size_t turns = 32;  // For each thread, so that all end at about the same time.
  Tasks tasks{.count = count, .grain = 1 + count / (turns * threads_), .task = &task};
  tasks_ = &tasks;
  ++loops_;
  wake_all();
  tasks.work(poll);
  // A helper that comes after this finds nothing, so only those already at work are waited for.
  tasks_ = nullptr;
  wait_until([this] { return helping_ == 0; });
  if (tasks.failure) std::rethrow_exception(tasks.failure);
}

void Crew::help() {
  for (std::size_t seen = 0;;) {
    wait_until([&] { return loops_ != seen || dismissed_; });
    if (dismissed_) return;
    seen = loops_;
    ++helping_;
    if (Tasks* tasks = tasks_) tasks->work({});
    if (--helping_ == 0) wake_all();
  }
}

void Crew::wait_until(const std::function<bool()>& ready) {
  // Waking from sleep takes longer than most gaps between loops, so a thread first stays alert.
  constexpr auto alert = std::chrono::milliseconds(1);
  const auto bedtime = std::chrono::steady_clock::now() + alert;
  while (std::chrono::steady_clock::now() < bedtime) {
    if (ready()) return;
    std::this_thread::yield();
  }
  std::unique_lock lock(sleep_lock_);
  changed_.wait(lock, ready);
}

void Crew::wake_all() {
  // With the lock, no thread is between its last look and its sleep.
  const std::scoped_lock lock(sleep_lock_);
  changed_.notify_all();
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task,
                  const std::function<void(double)>& poll) {
  Crew(threads).for_each(count, task, poll);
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
