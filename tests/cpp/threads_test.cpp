// The searches that run on several threads. This file alone is also built under TSan, unoptimised,
// so its questions are small.

#include "serving_fixtures.hpp"
#include "training_fixtures.hpp"

namespace llmsim::test {
namespace {

constexpr int many_threads = 4;

// In each test the threads go first, so that they are the ones to fill whatever is filled once.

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
