#pragma once

#include <cstdint>
#include <optional>

#include "llmsim/hardware.hpp"
#include "llmsim/model.hpp"
#include "llmsim/precision.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// Which weights learn. `sft`, full fine-tuning, costs what `pretrain` does for each token.
enum class Task : std::uint8_t { pretrain, sft, lora };

/// What data-parallel ranks split among themselves: nothing, the optimizer's state, the gradients
/// too, or the weights as well.
enum class Sharding : std::uint8_t { none, zero1, zero2, fsdp };

/// What the backward pass computes again instead of keeping it.
enum class Recompute : std::uint8_t {
  none,
  selective,  ///< Attention scores, norms and activation functions.
  full,       ///< Whole layers, from their inputs.
};

/// How tokens are shared among experts.
enum class Routing : std::uint8_t {
  learned,   ///< By the router, unevenly.
  balanced,  ///< Evenly, as benchmarks force it.
  capped,    ///< Up to a capacity, beyond which tokens are dropped. Shapes are known beforehand.
};

/// How often a run fails, and what that costs. Any failure stops the whole run.
struct Reliability {
  /// For one GPU. Llama 3's run lost one of 16,384 H100s every 3.1 hours (arXiv 2407.21783).
  Time gpu_mtbf = 50'700 * hour;
  /// For which training waits. BLOOM-176B took 40 s (github.com/stas00/ml-engineering).
  Time checkpoint_time = 40 * second;
  Time restart_time = 10 * minute;  ///< Meta reports 5 to 20 minutes (arXiv 2410.21680).
};

/// What is trained, whatever the hardware.
struct TrainingJob {
  Model model;
  Task task = Task::pretrain;
  /// Of the layers' matmuls: `bf16`, `fp8`, `mxfp8` or `nvfp4`. Embeddings, the output head,
  /// routers, norms, gradients and the optimizer stay wider.
  Encoding precision = Encoding::bf16;
  int seq_len = 0;       ///< 1 for a model that lists its operators, whose token is a whole sample.
  int global_batch = 0;  ///< Sequences in a step.
  std::optional<double> tokens;  ///< The budget, for days, energy and dollars.
  int lora_rank = 16;            ///< Adapters sit on the attention projections.
  bool fp8_attention = false;
  bool flash_attention = true;    ///< Otherwise the scores go through HBM.
  bool sequence_parallel = true;  ///< Tensor-parallel ranks also split norms and residuals.
  Routing routing = Routing::learned;
  bool mtp = true;         ///< Also train the model's multi-token prediction layers, if any.
  EngineChoice framework;  ///< Its name defaults to `megatron`.
  Reliability reliability;
  double kernel_speed = 1;            ///< The speed of this job's kernels over the framework's.
  std::optional<Time> step_overhead;  ///< A fixed time in each step. Empty is the framework's.
  bool host_tables = false;           ///< Sharded tables stay in the hosts' memory.
};

/// How a run is spread over `tp x cp x pp x dp` GPUs.
struct TrainingLayout {
  int tp = 1;
  int cp = 1;  ///< Splits each sequence.
  int pp = 1;
  int dp = 1;
  int ep = 1;              ///< Reuses the GPUs of a stage.
  int virtual_stages = 1;  ///< Chunks of layers on each pipeline rank; 1 is plain 1F1B.
  int micro_batch = 1;     ///< Sequences.
  Sharding sharding = Sharding::zero1;
  Recompute recompute = Recompute::none;

  /// All the GPUs of the run.
  [[nodiscard]] int gpus() const { return tp * cp * pp * dp; }

  friend auto operator<=>(const TrainingLayout&, const TrainingLayout&) = default;
};

/// Where to train, and the parts of the layout to keep. Whatever is empty is searched.
struct TrainingSearch {
  System system;
  int gpus = 0;  ///< Exactly this many.
  std::optional<int> tp;
  std::optional<int> cp;
  std::optional<int> pp;
  std::optional<int> dp;
  std::optional<int> ep;
  std::optional<int> virtual_stages;
  std::optional<int> micro_batch;
  std::optional<Sharding> sharding;
  std::optional<Recompute> recompute;
  std::optional<int> threads;  ///< Empty uses every core. The answer does not depend on it.
};

/// A whole question about training.
struct TrainingScenario {
  TrainingJob job;
  TrainingSearch search;
};

}  // namespace llmsim
