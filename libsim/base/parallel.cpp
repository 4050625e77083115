#include "base/parallel.hpp"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace llmsim {
namespace {

// A forked child has none of oneTBB's threads, but would wait for any lock that one held. So they
// are ended before a fork. That fails while another thread uses oneTBB, and the child works alone.
std::mutex scheduler_lock;
// Empty until there are threads to end. Never destroyed, so that none stirs as the process exits.
tbb::task_scheduler_handle& scheduler = *new tbb::task_scheduler_handle;
bool threads_outlived = false;
bool works_alone = false;

void before_fork() {
  scheduler_lock.lock();
  if (scheduler && !works_alone) threads_outlived = !tbb::finalize(scheduler, std::nothrow);
}

void in_forked_child() {
  works_alone = threads_outlived;
  scheduler_lock.unlock();
}

[[maybe_unused]] const int fork_handlers =
    pthread_atfork(before_fork, [] { scheduler_lock.unlock(); }, in_forked_child);

}  // namespace

struct Crew::Arena : tbb::task_arena {};

Crew::Crew(int threads) {
  if (threads <= 1 || works_alone) return;
  const std::scoped_lock lock(scheduler_lock);
  if (!scheduler) scheduler = tbb::task_scheduler_handle(tbb::attach{});
  // oneTBB prints a warning if it is asked for more.
  const auto most = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  arena_ = std::make_unique<Arena>();
  arena_->initialize(std::min(threads, static_cast<int>(most)));
}

Crew::~Crew() = default;

void Crew::for_each(std::size_t count, const std::function<void(std::size_t)>& task,
                    const std::function<void(double)>& poll) {
  using Range = tbb::blocked_range<std::size_t>;
  std::mutex failure_lock;
  std::exception_ptr failure;
  std::atomic<std::size_t> end = count;  // Only the tasks before a failure still matter.
  alignas(64) std::atomic<std::size_t> begun = 0;
  const auto run = [&](const Range& range) {
    const bool polls = poll && std::this_thread::get_id() == owner_;
    std::size_t done = begun.fetch_add(range.size(), std::memory_order_relaxed);
    for (std::size_t i = range.begin(); i < std::min(range.end(), end.load()) && !interrupted_;
         ++i) {
      bool polling = polls;
      try {
        if (polls) poll(static_cast<double>(done++) / static_cast<double>(count));
        polling = false;
        task(i);
      } catch (...) {
        const std::scoped_lock lock(failure_lock);
        if (polling) {
          interruption_ = std::current_exception();
          interrupted_ = true;
        } else if (i < end) {
          end = i;
          failure = std::current_exception();
        }
      }
    }
  };
  if (loops_++ == 0) interrupted_ = false;
  if (arena_ && count > 1) {
    constexpr int turns = 64;  // For each thread, so that all end at about the same time.
    const auto grain = 1 + count / turns / static_cast<std::size_t>(arena_->max_concurrency());
    arena_->execute(
        [&] { tbb::parallel_for(Range(0, count, grain), run, tbb::simple_partitioner{}); });
  } else {
    run(Range(0, count));
  }
  --loops_;
  if (interrupted_) std::rethrow_exception(interruption_);
  if (failure) std::rethrow_exception(failure);
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task,
                  const std::function<void(double)>& poll) {
  Crew(count > 1 ? threads : 1).for_each(count, task, poll);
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
