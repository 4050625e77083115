#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "llmsim/hardware.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// `node`, `pair` and `fabric` are all-reduces: in each node, between neighbours, and over all.
enum class TestKind : std::uint8_t { gpu, node, pair, fabric, train_large, train_medium, serve };

inline constexpr auto test_names = std::to_array<std::string_view>(
    {"gpu", "node", "pair", "fabric", "train-large", "train-medium", "serve"});

[[nodiscard]] inline std::string_view name_of(TestKind kind) {
  return test_names.at(static_cast<std::size_t>(kind));
}

enum class Level : std::uint8_t { quick, full };

/// What serves the profiles, whatever the system's own engine.
inline constexpr std::string_view suite_engine = "vllm";
/// The first steps of training compile kernels and fill caches, and are not timed.
inline constexpr int warm_up_steps = 4;

struct SuiteRequest {
  System system;
  int gpus = 0;
  Level level = Level::quick;
  std::vector<TestKind> tests;  ///< Empty is all.
};

struct SuiteTest {
  TestKind kind = TestKind::gpu;
  std::string skipped;  ///< Why it cannot run; else empty.
  std::string command;  ///< What it times, on one line.
  std::string script;   ///< See suite_scripts.hpp.
  int nodes = 1;        ///< Of one job.
  int gpus_per_node = 0;
  bool uses_mpi = false;
  Time likely;  ///< Of one job.

  /// After this a job is taken to hang.
  [[nodiscard]] Time limit() const { return 2 * likely + 15 * minute; }
};

struct SuiteJob {
  TestKind kind = TestKind::gpu;
  int repeat = 1;
  int wave = 0;  ///< The jobs of a wave share no node, and run at once.
  std::vector<int> nodes;
};

struct Suite {
  int nodes = 0;
  int gpus_per_node = 0;
  std::vector<SuiteTest> tests;
  std::vector<SuiteJob> jobs;  ///< In the order of their waves.
  Time likely;                 ///< Without any wait in a queue.
  Time longest;                ///< If every job runs to its limit.
};

/// The jobs that measure what `cluster_expect` lists. Throws InputError.
[[nodiscard]] Suite plan_suite(const SuiteRequest& request);

/// What the suite's nodes cost to rent. Empty when the system has no such price.
[[nodiscard]] std::optional<MoneyRate> rental_of(const System& system, const Suite& suite);

/// The bill for a cluster that is made for tests which take `time`, and then destroyed.
[[nodiscard]] Money provisioned_cost(MoneyRate price, Time time);

}  // namespace llmsim
