// The searches that run on several threads. This file alone is also built under TSan, unoptimised,
// so its questions are small.

#include <atomic>
#include <stdexcept>
#include <thread>

#include "base/parallel.hpp"
#include "serving_fixtures.hpp"
#include "training_fixtures.hpp"

namespace llmsim::test {
namespace {

constexpr int many_threads = 4;

TEST_CASE("threads: a crew runs each task of each loop once") {
  Crew crew(many_threads);
  for (std::size_t count = 0; count < 700; count += 1 + count / 8) {
    // A pause sends the helpers to sleep, from which the next loop must wake them or do without.
    if (count % 5 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::vector<int> runs(count);
    crew.for_each(count, [&](std::size_t i) { ++runs[i]; });
    CHECK(runs == std::vector<int>(count, 1));
  }
}

TEST_CASE("threads: a crew passes on the first failure by index, and works again after it") {
  Crew crew(many_threads);
  const auto fails = [](std::size_t i) {
    if (i == 400) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (i >= 400) throw std::runtime_error(std::to_string(i));
  };
  CHECK_THROWS_WITH(crew.for_each(1000, fails), "400");
  const auto interrupt = [](double) { throw std::runtime_error("interrupted"); };
  CHECK_THROWS_WITH(crew.for_each(1000, fails, interrupt), "interrupted");
  std::vector<int> runs(1000);
  crew.for_each(runs.size(), [&](std::size_t i) { ++runs[i]; });
  CHECK(runs == std::vector<int>(1000, 1));
}

TEST_CASE("threads: only a crew's owner polls") {
  // Python's signals can be checked only on the thread that made the call.
  std::atomic<int> elsewhere = 0;
  const auto owner = std::this_thread::get_id();
  Crew(many_threads)
      .for_each(
          1000, [](std::size_t) { std::this_thread::yield(); },
          [&](double) { elsewhere += std::this_thread::get_id() == owner ? 0 : 1; });
  CHECK(elsewhere == 0);
}

TEST_CASE("threads: a poll that throws in an inner loop stops them all") {
  constexpr std::size_t tasks = 100'000;
  std::atomic<std::size_t> done = 0;
  std::atomic<bool> polled = false;
  Crew crew(many_threads);
  const auto task = [&](std::size_t) {
    while (!polled) std::this_thread::yield();
    ++done;
  };
  const auto poll = [&](double) {
    polled = true;
    throw std::range_error("stop");
  };
  CHECK_THROWS_AS(crew.for_each(64, [&](std::size_t) { crew.for_each(tasks, task, poll); }),
                  std::range_error);
  CHECK(done < 32 * tasks);
}

// In each test below the threads go first, so that they are the ones to fill whatever is filled
// once.

TEST_CASE("threads: a serving frontier is that of one thread") {
  const auto rates = [](int threads) {
    const Search search{.systems = {load_system("h200-sxm")},
                        .gpus = 4,
                        .max_ttft = 2 * second,
                        .threads = threads};
    std::vector<double> all;
    for (const Point& point : frontier(job_for("mixtral-8x7b", 1024, 256), search).points)
      all.push_back(point.output_tok_s_per_gpu);
    return all;
  };
  const std::vector<double> threaded = rates(many_threads);
  CHECK(threaded.size() > 1);
  CHECK(threaded == rates(1));
}

TEST_CASE("threads: the fastest training step is that of one thread") {
  const auto step = [](int threads) {
    const TrainingSearch search{.system = load_system("h100-sxm"), .gpus = 16, .threads = threads};
    return trained(training_job("mixtral-8x7b", 4096, 32), search).points.front().step;
  };
  const Time threaded = step(many_threads);
  CHECK(threaded == step(1));
}

TEST_CASE("threads: a comparison is that of one thread") {
  const auto factors = [](int threads) {
    const auto on = [](const std::string& system) {
      return ServingScenario{.job = job_for("llama-3.1-8b", 1024, 256),
                             .search = {.systems = {load_system(system)},
                                        .gpus = 1,
                                        .min_tok_s_per_user = 50,
                                        .mode = Mode::aggregated}};
    };
    std::vector<double> all;
    for (const auto& share : compare(on("h100-sxm"), on("h200-sxm"), {.threads = threads}).shares)
      all.push_back(share.factor);
    return all;
  };
  const std::vector<double> threaded = factors(many_threads);
  CHECK(threaded.size() > 1);
  CHECK(threaded == factors(1));
}

}  // namespace
}  // namespace llmsim::test
