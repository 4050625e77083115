#include "specs/model_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "base/names.hpp"
#include "huggingface/config.hpp"
#include "huggingface/unread.hpp"
#include "specs/checks.hpp"
#include "specs/listed_operators.hpp"
#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"
#include "yaml/settings.hpp"

// The readers here settle each value's type; check(Model) holds the ranges.

namespace llmsim {
namespace {

void read_value(const Field& field, int& value) { value = field.integer(); }
void read_value(const Field& field, std::optional<int>& value) { value = field.integer(); }
void read_value(const Field& field, bool& value) { value = field.flag(); }
void read_value(const Field& field, std::string& value) { value = field.text(); }
void read_value(const Field& field, Format& value) { value = read_format(field); }
void read_value(const Field& field, std::optional<Format>& value) { value = read_format(field); }

void read_value(const Field& field, std::optional<Indexer>& value) {
  field.expect_keys({"heads", "head_dim", "top_k", "shared"});
  value = Indexer{.heads = field["heads"].integer(),
                  .head_dim = field["head_dim"].integer(),
                  .top_k = field["top_k"].integer(),
                  .shared = flag_at(field, "shared").value_or(false)};
}

void read_value(const Field& field, std::optional<StoredAs>& value) {
  field.expect_keys({"format", "bits"});
  value = StoredAs{.format = read_format(field["format"]),
                   .bits = number_at(field, "bits", any_finite)};
}

void read_value(const Field& field, std::optional<LayerEmbeddings>& value) {
  field.expect_keys({"vocab", "width"});
  value = LayerEmbeddings{.vocab = field["vocab"].integer(), .width = field["width"].integer()};
}

void read_value(const Field& field, std::optional<VisionTower>& value) {
  field.expect_keys(
      {"layers", "hidden", "mlp_width", "gated", "patch", "merge", "tile", "max_tiles"});
  value = VisionTower{.layers = field["layers"].integer(),
                      .hidden = field["hidden"].integer(),
                      .mlp_width = field["mlp_width"].integer(),
                      .gated = flag_at(field, "gated").value_or(false),
                      .patch = field["patch"].integer(),
                      .merge = count_at(field, "merge").value_or(1),
                      .tile = count_at(field, "tile"),
                      .max_tiles = count_at(field, "max_tiles").value_or(1)};
}

/// Reads an optional key. Without it, `value` keeps its struct's default.
template <typename Value>
void read_optional(const Field& map, std::string_view key, Value& value) {
  if (const auto field = map.find(key)) {
    read_value(*field, value);
  }
}

Attention read_attention(const Field& field) {
  field.expect_keys({"heads", "kv_heads", "head_dim", "window", "chunked", "output_gate", "sinks",
                     "bias", "qk_norm", "v_dim", "head_gate", "keys_as_values", "shared_cache",
                     "indexer"});
  Attention attention;
  attention.heads = field["heads"].integer();
  attention.kv_heads = field["kv_heads"].integer();
  attention.head_dim = field["head_dim"].integer();
  read_optional(field, "window", attention.window);
  read_optional(field, "chunked", attention.chunked);
  read_optional(field, "output_gate", attention.output_gate);
  read_optional(field, "sinks", attention.sinks);
  read_optional(field, "v_dim", attention.v_dim);
  read_optional(field, "head_gate", attention.head_gate);
  read_optional(field, "keys_as_values", attention.keys_as_values);
  read_optional(field, "shared_cache", attention.shared_cache);
  read_optional(field, "indexer", attention.indexer);
  if (const auto bias = field.find("bias")) {
    attention.bias = static_cast<AttentionBias>(bias->choice(attention_bias_names));
  }
  if (const auto norm = field.find("qk_norm")) {
    attention.qk_norm = static_cast<QkNorm>(norm->choice(qk_norm_names));
  }
  return attention;
}

LatentAttention read_latent_attention(const Field& field) {
  field.expect_keys({"heads", "q_rank", "kv_rank", "nope_dim", "rope_dim", "v_dim", "indexer",
                     "output_gate", "window"});
  LatentAttention attention;
  attention.heads = field["heads"].integer();
  read_optional(field, "q_rank", attention.q_rank);
  attention.kv_rank = field["kv_rank"].integer();
  attention.nope_dim = field["nope_dim"].integer();
  attention.rope_dim = field["rope_dim"].integer();
  attention.v_dim = field["v_dim"].integer();
  read_optional(field, "indexer", attention.indexer);
  read_optional(field, "output_gate", attention.output_gate);
  read_optional(field, "window", attention.window);
  return attention;
}

CompressedAttention read_compressed_attention(const Field& field) {
  field.expect_keys({"heads", "head_dim", "rope_dim", "q_rank", "output_groups", "output_rank",
                     "window", "ratio", "indexer"});
  CompressedAttention attention{.heads = field["heads"].integer(),
                                .head_dim = field["head_dim"].integer(),
                                .rope_dim = field["rope_dim"].integer(),
                                .q_rank = field["q_rank"].integer(),
                                .output_groups = field["output_groups"].integer(),
                                .output_rank = field["output_rank"].integer(),
                                .window = field["window"].integer()};
  read_optional(field, "ratio", attention.ratio);
  read_optional(field, "indexer", attention.indexer);
  return attention;
}

Recurrent read_recurrent(const Field& field) {
  field.expect_keys(
      {"rule", "heads", "head_dim", "key_heads", "state_dim", "conv_kernel", "low_rank_gate"});
  Recurrent recurrent{.rule = static_cast<Recurrence>(field["rule"].choice(recurrence_names)),
                      .heads = field["heads"].integer(),
                      .head_dim = field["head_dim"].integer(),
                      .key_heads = field["key_heads"].integer(),
                      .state_dim = field["state_dim"].integer()};
  read_optional(field, "conv_kernel", recurrent.conv_kernel);
  read_optional(field, "low_rank_gate", recurrent.low_rank_gate);
  return recurrent;
}

Mlp read_mlp(const Field& field) {
  field.expect_keys({"width", "gated", "bias"});
  Mlp mlp{.width = field["width"].integer()};
  read_optional(field, "gated", mlp.gated);
  read_optional(field, "bias", mlp.bias);
  return mlp;
}

Experts read_experts(const Field& field) {
  field.expect_keys({"count", "top_k", "width", "gated", "bias", "shared_width", "shared_gate",
                     "latent", "zero_count", "scaled_router"});
  Experts experts{.count = field["count"].integer(),
                  .top_k = field["top_k"].integer(),
                  .width = field["width"].integer()};
  read_optional(field, "gated", experts.gated);
  read_optional(field, "bias", experts.bias);
  read_optional(field, "shared_width", experts.shared_width);
  read_optional(field, "shared_gate", experts.shared_gate);
  read_optional(field, "latent", experts.latent);
  read_optional(field, "zero_count", experts.zero_count);
  read_optional(field, "scaled_router", experts.scaled_router);
  return experts;
}

void expect_at_most_one(const Field& block, std::initializer_list<std::string_view> keys) {
  std::string_view first;
  for (const std::string_view key : keys) {
    if (!block.find(key)) {
      continue;
    }
    if (!first.empty()) {
      block[key].refuse(fmt::format("the block already has {}; it takes one of {}", first,
                                    fmt::join(keys, ", ")));
    }
    first = key;
  }
}

Block read_block(const Field& field) {
  field.expect_keys({"count", "attention", "latent_attention", "compressed_attention", "recurrent",
                     "mlp", "experts", "parallel", "leading", "norm_vectors", "mixer_format",
                     "feed_forward_format", "shared_format", "operators"});
  expect_at_most_one(field, {"attention", "latent_attention", "compressed_attention", "recurrent"});
  expect_at_most_one(field, {"mlp", "experts"});
  Block block;
  block.count = field["count"].integer();
  if (const auto attention = field.find("attention")) {
    block.mixer = read_attention(*attention);
  } else if (const auto latent = field.find("latent_attention")) {
    block.mixer = read_latent_attention(*latent);
  } else if (const auto compressed = field.find("compressed_attention")) {
    block.mixer = read_compressed_attention(*compressed);
  } else if (const auto recurrent = field.find("recurrent")) {
    block.mixer = read_recurrent(*recurrent);
  }
  if (const auto mlp = field.find("mlp")) {
    block.feed_forward = read_mlp(*mlp);
  } else if (const auto experts = field.find("experts")) {
    block.feed_forward = read_experts(*experts);
  }
  read_optional(field, "parallel", block.parallel);
  read_optional(field, "leading", block.leading);
  read_optional(field, "norm_vectors", block.norm_vectors);
  read_optional(field, "mixer_format", block.mixer_format);
  read_optional(field, "feed_forward_format", block.feed_forward_format);
  read_optional(field, "shared_format", block.shared_format);
  return block;
}

Precision read_checkpoint(const Field& field) {
  field.expect_keys({"attention", "mlp", "shared_experts", "experts", "kv_cache", "math"});
  Precision precision;
  read_optional(field, "attention", precision.attention);
  read_optional(field, "mlp", precision.mlp);
  read_optional(field, "shared_experts", precision.shared_experts);
  read_optional(field, "experts", precision.experts);
  read_optional(field, "kv_cache", precision.kv_cache);
  if (const auto math = field.find("math")) {
    precision.math = static_cast<Arithmetic>(math->choice(arithmetic_names));
  }
  return precision;
}

/// Whether a block of the document has `operators`.
bool has_operators(const Field& document) {
  const std::optional<Field> blocks = document.find("blocks");
  return blocks && std::ranges::any_of(blocks->items(), [](const Field& block) {
           return block.find("operators").has_value();
         });
}

Model read_listed_fields(const Field& field) {
  field.expect_keys({"name", "source", "assumption", "blocks", "ignore_keys"});
  Model model{.name = field["name"].text()};
  read_optional(field, "source", model.source);
  read_optional(field, "assumption", model.assumption);
  for (const Field& block : field["blocks"].items())
    model.blocks.push_back(read_listed_block(block));
  return model;
}

Model read_fields(const Field& field) {
  field.expect_keys({"name",
                     "source",
                     "assumption",
                     "hidden",
                     "vocab",
                     "tied_embeddings",
                     "learned_positions",
                     "norm_vectors",
                     "max_context",
                     "mtp_layers",
                     "blocks",
                     "checkpoint",
                     "block_scaled_fp8",
                     "narrow_attention",
                     "warnings",
                     "layer_embeddings",
                     "residual_streams",
                     "residual_block",
                     "head_format",
                     "tower_params",
                     "vision",
                     "ignore_keys",
                     "unread_keys"});
  Model model;
  model.name = field["name"].text();
  read_optional(field, "source", model.source);
  read_optional(field, "assumption", model.assumption);
  model.hidden = field["hidden"].integer();
  model.vocab = field["vocab"].integer();
  read_optional(field, "tied_embeddings", model.tied_embeddings);
  read_optional(field, "learned_positions", model.learned_positions);
  read_optional(field, "norm_vectors", model.norm_vectors);
  read_optional(field, "max_context", model.max_context);
  read_optional(field, "mtp_layers", model.mtp_layers);
  for (const Field& block : field["blocks"].items()) {
    model.blocks.push_back(read_block(block));
  }
  if (const auto checkpoint = field.find("checkpoint")) {
    model.checkpoint = read_checkpoint(*checkpoint);
  }
  read_optional(field, "block_scaled_fp8", model.block_scaled_fp8);
  read_optional(field, "narrow_attention", model.narrow_attention);
  if (const auto warnings = field.find("warnings")) {
    for (const Field& warning : warnings->items()) {
      model.warnings.push_back(warning.text());
    }
  }
  read_optional(field, "layer_embeddings", model.layer_embeddings);
  read_optional(field, "residual_streams", model.residual_streams);
  read_optional(field, "residual_block", model.residual_block);
  read_optional(field, "head_format", model.head_format);
  if (const auto towers = field.find("tower_params"))
    model.tower_params = std::llround(towers->large_number({0, 1e15}));
  read_optional(field, "vision", model.vision);
  refuse_unread_keys(field, model);
  return model;
}

}  // namespace

Format read_format(const Field& field) {
  const std::string text = field.text();
  try {
    return parse_format(text);
  } catch (const InputError& error) {
    field.refuse(error.what());
  }
}

Model read_model(YamlNode document, const Settings& settings) {
  for (const Setting& setting : settings_under("model", settings)) {
    apply_setting(document, setting);
  }
  const Field field(document, "model");
  Model model = has_operators(field) ? read_listed_fields(field) : read_fields(field);
  try {
    check(model);
  } catch (const FieldError& error) {
    field.refuse_at(error.path(), error.problem());
  }
  return model;
}

Model load_model(const std::string& name_or_path, const Settings& settings) {
  return read_model(flatten(load_layers(Shelf::models, name_or_path, read_model_document)),
                    settings);
}

}  // namespace llmsim
