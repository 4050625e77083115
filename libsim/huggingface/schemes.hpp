#pragma once

#include <optional>
#include <string>
#include <vector>

#include "huggingface/patterns.hpp"
#include "llmsim/precision.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// One format, and the modules that have it.
struct QuantisedGroup {
  Format format;
  std::optional<ModulePatterns> targets;  ///< Empty for every matrix that no other group names.
  bool experts_only = false;  ///< With no targets: for routed experts, before any other such group.
};

/// A quantisation config, whichever tool wrote it. It borrows the config's nodes.
struct Scheme {
  std::vector<QuantisedGroup> groups;
  ModulePatterns ignored;
  bool weights_only = false;  ///< Activations stay 16-bit.
};

/// All that a checkpoint says of its formats.
struct Quantisation {
  std::vector<Scheme> schemes;  ///< A matrix has the format of the first that gives it one.
  Format kv_cache;
  std::vector<std::string> warnings;
  std::vector<UnreadKey> unread;
};

/// Reads a config's `quantization_config` and `expert_dtype`, and the `quantization` of the
/// hf_quant_config.json `beside` it. ModelOpt may have converted only a part of an FP8 checkpoint.
[[nodiscard]] Quantisation read_quantisation(const std::optional<Field>& stated,
                                             const std::optional<Field>& expert_dtype,
                                             const std::optional<Field>& beside);

}  // namespace llmsim
