#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "llmsim/model.hpp"
#include "yaml/document.hpp"

namespace llmsim {

/// How a family's checkpoints name their modules, which is how ignore lists refer to them.
struct ModuleNames {
  std::string layers = "model.layers";
  std::string attention = "self_attn";
  std::string recurrent = "linear_attn";
  std::string feed_forward = "mlp";
  std::string experts;         ///< The module around the routed experts. Empty is `feed_forward`.
  std::string shared_experts;  ///< Empty is inside that module, under one of the usual names.
};

/// What a `model_type` leaves unsaid: one row of models/_families.yaml, which defines each field.
struct Family {
  YamlNode defaults;
  std::vector<std::string> ignores;
  std::optional<std::string> refusal;
  std::optional<std::string> warning;
  bool gated = true;
  int norm_vectors = 2;
  int outer_norm_vectors = 1;
  QkNorm qk_norm = QkNorm::head;
  std::optional<int> extra_positions;
  bool sinks = false;
  bool shared_gate = false;
  bool fused_width = false;
  bool one_part_layers = false;
  bool mamba_beside_attention = false;
  bool block_scaled_fp8 = false;
  bool doubled_layers = false;
  bool window_doubles_kv_heads = false;
  ModuleNames modules;
};

/// The row for a `model_type`, if the table has one.
[[nodiscard]] std::optional<Family> find_family(std::string_view model_type);

/// What a tower's config leaves to its `model_type`; an empty map if that is not known.
[[nodiscard]] const YamlNode& tower_defaults(std::string_view model_type);

/// Whether a word of a module's name marks it as no matrix of the language model's layers.
[[nodiscard]] bool is_uncounted_module(const std::string& word);

/// Whether a key of a config, with this value, is known to leave the cost as it is.
[[nodiscard]] bool is_harmless(const YamlNode& entry);

}  // namespace llmsim
