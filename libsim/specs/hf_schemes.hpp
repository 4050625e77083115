#pragma once

#include <optional>
#include <string>
#include <vector>

#include "llmsim/precision.hpp"
#include "specs/fields.hpp"
#include "specs/hf_patterns.hpp"

namespace llmsim {

/// One format, and the modules that have it.
struct QuantisedGroup {
  Format format;
  std::optional<ModulePatterns> targets;  ///< Empty for every matrix that no other group names.
};

/// A quantisation config, whichever tool wrote it. It borrows the config's nodes.
struct Scheme {
  std::vector<QuantisedGroup> groups;
  ModulePatterns ignored;
  Format kv_cache;
  bool weights_only = false;  ///< Activations stay 16-bit.
  std::vector<std::string> warnings;
};

/// Reads a `quantization_config`, or the `quantization` of hf_quant_config.json.
[[nodiscard]] Scheme read_scheme(const Field& field);

}  // namespace llmsim
