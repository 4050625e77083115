#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/device.hpp"
#include "llmsim/cluster.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/training_job.hpp"

namespace llmsim {

/// A part of the scorecard.
struct Weighted {
  std::string_view name;
  double weight = 0;
};

inline constexpr auto cluster_axes = std::to_array<Weighted>(
    {{"compute", 0.40}, {"interconnect", 0.35}, {"stability", 0.15}, {"memory", 0.10}});
inline constexpr auto cluster_profiles = std::to_array<Weighted>({{"TRAIN_LARGE", 0.40},
                                                                  {"TRAIN_MEDIUM", 0.25},
                                                                  {"INFER_BATCH", 0.20},
                                                                  {"INFER_LATENCY", 0.15}});

/// The coefficient of variation of a healthy cluster's repeated runs. Assumed: 0.5% to 5% is usual.
inline constexpr double healthy_variation = 0.02;

/// How a profile comes out.
struct ProfileRun {
  std::string method;  ///< What to run, or why it cannot run.
  std::optional<double> value;
  double tok_s_per_gpu = 0;
  std::optional<double> ceiling;  ///< The `value` at the datasheet's rates.
};

/// What a training profile runs on a cluster of `gpus`.
[[nodiscard]] TrainingScenario training_profile(const System& system, int gpus, bool large);

/// What a serving profile runs.
struct ServingProfile {
  Job job;
  Deployment deployment;
};

/// An empty `engine` is the system's.
[[nodiscard]] ServingProfile serving_profile(const System& system, int gpus, int batch,
                                             const std::string& engine);

/// Tokens a second for a GPU, in the best layout.
[[nodiscard]] ProfileRun run_training_profile(const System& system, int gpus, bool large);

/// Requests a second.
[[nodiscard]] ProfileRun run_serving_profile(const System& system, int gpus, int batch,
                                             const std::string& engine = {});

/// As `cluster_expect`, with the serving profiles under `engine`.
[[nodiscard]] std::vector<Expectation> expected_under(const System& system, int gpus,
                                                      const std::string& engine);

inline constexpr auto profile_batches = std::to_array({1, 8, 32, 64});
inline constexpr auto all_reduce_mebibytes = std::to_array({1, 16, 256, 512});
inline constexpr double matmul_side = 8192;
inline constexpr double most_ecc_errors_per_hour = 10;

[[nodiscard]] std::string all_reduce_metric(int mebibytes);
[[nodiscard]] std::string batch_metric(int batch);

/// The message size, in MiB, that scores the interconnect.
inline constexpr int scored_mebibytes = 512;

/// What the compute axis measures. The device must have FP8 arithmetic.
[[nodiscard]] FlopRate fp8_matmul_rate(Device device);

/// What the interconnect axis measures.
[[nodiscard]] Time all_reduce_time(const Device& device, int gpus, Bytes size);

/// The least time that the wires allow an all-reduce.
[[nodiscard]] Time wire_time(const System& system, int gpus, int domains, Bytes size);

}  // namespace llmsim
