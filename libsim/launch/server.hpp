#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "llmsim/scenario.hpp"
#include "llmsim/serving.hpp"

namespace llmsim {

using Lines = std::vector<std::string>;

enum class Drafter : std::uint8_t { none, mtp, model };

/// What one worker of a point must be set to, in no engine's terms.
struct Server {
  Layout layout;
  Architecture architecture = Architecture::hopper;
  Precision precision;
  std::vector<Encoding> weights;         ///< Those of the parts that the model has.
  bool narrow_checkpoint_cache = false;  ///< The checkpoint asks for a KV cache below 16 bits.
  bool has_recurrence = false;
  MemoryAccount memory;

  int sequences = 1;      ///< At once on one attention rank, over all batches in a pipeline.
  int prefill_chunk = 0;  ///< On one attention rank.
  int prompt_hold = 0;    ///< The most steps that a prompt waits for those of other ranks.
  int max_length = 0;
  bool prefix_caching = false;
  Drafter drafter = Drafter::none;
  int draft_tokens = 0;
  int experts = 0;                 ///< Routed experts in a layer.
  int spare_experts = 0;           ///< Enough to give every rank the same number of experts.
  std::vector<int> uneven_stages;  ///< The layers of each stage. Empty when they are all equal.
  int nodes = 1;                   ///< Of one worker, each with the same number of its GPUs.
  bool fits_one_node = true;       ///< All workers together.

  /// The GPUs of one pipeline stage.
  [[nodiscard]] int ranks() const { return layout.tp * layout.attention_dp; }
  /// The tokens that `batch` decoding sequences put in a step.
  [[nodiscard]] int decode_tokens(int batch) const { return batch * (1 + draft_tokens); }
  [[nodiscard]] bool has_experts() const { return experts > 0; }
  [[nodiscard]] bool uses(Encoding encoding) const;
  [[nodiscard]] bool on_nvidia() const;
  [[nodiscard]] bool on_blackwell() const;
  [[nodiscard]] bool on_amd() const;
};

/// `estimate` is that of the job and the deployment, which is aggregated.
[[nodiscard]] Server plan_server(const Job& job, const Deployment& deployment,
                                 const Estimate& estimate);

/// A command, as an engine's dialect builds it up. It holds none of the user's text, so nothing in
/// it needs quoting.
struct Script {
  std::string setup;  ///< Whole lines that come first.
  Lines words;        ///< Variables, the program and its flags, each on a line of its own.
  int workers = 1;    ///< That one run of the command starts.
  Lines notes;
  Lines obstacles;  ///< Why the engine cannot run the point. If there are any, the rest is void.

  void add(std::string_view flag) { words.emplace_back(flag); }
  void add(std::string_view flag, std::string_view value);
  void add(std::string_view flag, std::int64_t value) { add(flag, std::to_string(value)); }
  /// A share of memory, to three places, and short of the 1 that no engine can fill.
  void add_share(std::string_view flag, double share);
  [[nodiscard]] std::string text() const;
};

// Each engine's file in hardware/engines/ has the sources of its flags and obstacles.
[[nodiscard]] Script vllm_script(const Server& server);
[[nodiscard]] Script sglang_script(const Server& server);
[[nodiscard]] Script trtllm_script(const Server& server);

[[nodiscard]] constexpr int divide_up(int count, int parts) { return (count - 1) / parts + 1; }

}  // namespace llmsim
