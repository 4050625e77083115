#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <array>
#include <string>
#include <variant>

#include "base/decode.hpp"
#include "base/names.hpp"
#include "llmsim/model.hpp"

// The inverse of model_file.cpp. A key is left out when it holds its default.

namespace llmsim {
namespace {

using YAML::Emitter;

template <typename Value>
void put(Emitter& out, const char* key, const Value& value) {
  out << YAML::Key << key << YAML::Value << value;
}

template <typename Value>
void put(Emitter& out, const char* key, const std::optional<Value>& value) {
  if (value) put(out, key, *value);
}

template <typename Value>
void put_unless(Emitter& out, const char* key, const Value& value, const Value& usual = {}) {
  if (value != usual) put(out, key, value);
}

/// Quoted and escaped, so that no text reads back as a null, a list or a comment.
void write_text(Emitter& out, const std::string& text) {
  out << YAML::DoubleQuoted << valid_utf8(text);
}

void put_text(Emitter& out, const char* key, const std::string& text) {
  out << YAML::Key << key << YAML::Value;
  write_text(out, text);
}

template <typename Enum, std::size_t Size>
std::string name_of(Enum value, const std::array<std::string_view, Size>& names) {
  return std::string(names.at(static_cast<std::size_t>(value)));
}

void open_map(Emitter& out, const char* key) {
  out << YAML::Key << key << YAML::Value << YAML::Flow << YAML::BeginMap;
}

void write_indexer(Emitter& out, const std::optional<Indexer>& indexer) {
  if (!indexer) return;
  open_map(out, "indexer");
  put(out, "heads", indexer->heads);
  put(out, "head_dim", indexer->head_dim);
  put(out, "top_k", indexer->top_k);
  put_unless(out, "shared", indexer->shared);
  out << YAML::EndMap;
}

void write_stored(Emitter& out, const char* key, const std::optional<StoredAs>& stored) {
  if (!stored) return;
  open_map(out, key);
  put(out, "format", to_string(stored->format));
  if (stored->bits) put(out, "bits", fmt::to_string(*stored->bits));
  out << YAML::EndMap;
}

void write_part(Emitter& /*out*/, std::monostate /*none*/) {}

void write_part(Emitter& out, const Attention& attention) {
  open_map(out, "attention");
  put(out, "heads", attention.heads);
  put(out, "kv_heads", attention.kv_heads);
  put(out, "head_dim", attention.head_dim);
  put(out, "window", attention.window);
  put_unless(out, "chunked", attention.chunked);
  put_unless(out, "output_gate", attention.output_gate);
  put_unless(out, "sinks", attention.sinks);
  put_unless(out, "bias", name_of(attention.bias, attention_bias_names), {"none"});
  put_unless(out, "qk_norm", name_of(attention.qk_norm, qk_norm_names), {"none"});
  put(out, "v_dim", attention.v_dim);
  put_unless(out, "head_gate", attention.head_gate);
  put_unless(out, "keys_as_values", attention.keys_as_values);
  put_unless(out, "shared_cache", attention.shared_cache);
  write_indexer(out, attention.indexer);
  out << YAML::EndMap;
}

void write_part(Emitter& out, const LatentAttention& attention) {
  open_map(out, "latent_attention");
  put(out, "heads", attention.heads);
  put(out, "q_rank", attention.q_rank);
  put(out, "kv_rank", attention.kv_rank);
  put(out, "nope_dim", attention.nope_dim);
  put(out, "rope_dim", attention.rope_dim);
  put(out, "v_dim", attention.v_dim);
  write_indexer(out, attention.indexer);
  put_unless(out, "output_gate", attention.output_gate);
  put(out, "window", attention.window);
  out << YAML::EndMap;
}

void write_part(Emitter& out, const CompressedAttention& attention) {
  open_map(out, "compressed_attention");
  put(out, "heads", attention.heads);
  put(out, "head_dim", attention.head_dim);
  put(out, "rope_dim", attention.rope_dim);
  put(out, "q_rank", attention.q_rank);
  put(out, "output_groups", attention.output_groups);
  put(out, "output_rank", attention.output_rank);
  put(out, "window", attention.window);
  put_unless(out, "ratio", attention.ratio);
  write_indexer(out, attention.indexer);
  out << YAML::EndMap;
}

void write_part(Emitter& out, const Recurrent& recurrent) {
  open_map(out, "recurrent");
  put(out, "rule", name_of(recurrent.rule, recurrence_names));
  put(out, "heads", recurrent.heads);
  put(out, "head_dim", recurrent.head_dim);
  put(out, "key_heads", recurrent.key_heads);
  put(out, "state_dim", recurrent.state_dim);
  put_unless(out, "conv_kernel", recurrent.conv_kernel, Recurrent{}.conv_kernel);
  put_unless(out, "low_rank_gate", recurrent.low_rank_gate);
  out << YAML::EndMap;
}

void write_part(Emitter& out, const Mlp& mlp) {
  open_map(out, "mlp");
  put(out, "width", mlp.width);
  put_unless(out, "gated", mlp.gated, Mlp{}.gated);
  put_unless(out, "bias", mlp.bias);
  out << YAML::EndMap;
}

void write_part(Emitter& out, const Experts& experts) {
  open_map(out, "experts");
  put(out, "count", experts.count);
  put(out, "top_k", experts.top_k);
  put(out, "width", experts.width);
  put_unless(out, "gated", experts.gated, Experts{}.gated);
  put_unless(out, "bias", experts.bias);
  put_unless(out, "shared_width", experts.shared_width);
  put_unless(out, "shared_gate", experts.shared_gate);
  put(out, "latent", experts.latent);
  put_unless(out, "zero_count", experts.zero_count);
  put_unless(out, "scaled_router", experts.scaled_router);
  out << YAML::EndMap;
}

void write_block(Emitter& out, const Block& block) {
  out << YAML::BeginMap;
  put(out, "count", block.count);
  const auto write = [&](const auto& part) { write_part(out, part); };
  std::visit(write, block.mixer);
  std::visit(write, block.feed_forward);
  put_unless(out, "parallel", block.parallel);
  put_unless(out, "leading", block.leading);
  put_unless(out, "norm_vectors", block.norm_vectors, Block{}.norm_vectors);
  write_stored(out, "mixer_format", block.mixer_format);
  write_stored(out, "feed_forward_format", block.feed_forward_format);
  write_stored(out, "shared_format", block.shared_format);
  out << YAML::EndMap;
}

void write_checkpoint(Emitter& out, const Precision& precision) {
  if (precision == Precision{}) return;
  const std::string usual = to_string(Format{});
  open_map(out, "checkpoint");
  put_unless(out, "attention", to_string(precision.attention), usual);
  put_unless(out, "mlp", to_string(precision.mlp), usual);
  put_unless(out, "shared_experts", to_string(precision.shared_experts), usual);
  put_unless(out, "experts", to_string(precision.experts), usual);
  put_unless(out, "kv_cache", to_string(precision.kv_cache), usual);
  if (precision.math) put(out, "math", to_string(*precision.math));
  out << YAML::EndMap;
}

}  // namespace

std::string to_yaml(const Model& model) {
  Emitter out;
  out.SetOutputCharset(YAML::EscapeNonAscii);
  out << YAML::BeginMap;
  put(out, "version", 1);
  put_text(out, "name", model.name);
  if (!model.source.empty()) put_text(out, "source", model.source);
  if (!model.assumption.empty()) put_text(out, "assumption", model.assumption);
  put(out, "hidden", model.hidden);
  put(out, "vocab", model.vocab);
  put_unless(out, "tied_embeddings", model.tied_embeddings);
  put_unless(out, "learned_positions", model.learned_positions);
  put_unless(out, "norm_vectors", model.norm_vectors, Model{}.norm_vectors);
  put(out, "max_context", model.max_context);
  put_unless(out, "mtp_layers", model.mtp_layers);
  if (const auto& table = model.layer_embeddings) {
    open_map(out, "layer_embeddings");
    put(out, "vocab", table->vocab);
    put(out, "width", table->width);
    out << YAML::EndMap;
  }
  put_unless(out, "residual_streams", model.residual_streams, Model{}.residual_streams);
  put_unless(out, "residual_block", model.residual_block);
  put_unless(out, "tower_params", model.tower_params);
  out << YAML::Key << "blocks" << YAML::Value << YAML::BeginSeq;
  for (const Block& block : model.blocks) write_block(out, block);
  out << YAML::EndSeq;
  write_checkpoint(out, model.checkpoint);
  if (model.head_format) put(out, "head_format", to_string(*model.head_format));
  put_unless(out, "block_scaled_fp8", model.block_scaled_fp8);
  put_unless(out, "narrow_attention", model.narrow_attention);
  if (!model.warnings.empty()) {
    out << YAML::Key << "warnings" << YAML::Value << YAML::BeginSeq;
    for (const std::string& warning : model.warnings) write_text(out, warning);
    out << YAML::EndSeq;
  }
  out << YAML::EndMap;
  return fmt::format("{}\n", out.c_str());
}

}  // namespace llmsim
