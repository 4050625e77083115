#include <fmt/format.h>

#include <array>
#include <string>
#include <variant>

#include "base/names.hpp"
#include "llmsim/model.hpp"
#include "specs/listed_operators.hpp"
#include "yaml/writer.hpp"

// The inverse of model_file.cpp. A key is left out when it holds its default.

namespace llmsim {
namespace {

template <typename Value>
void put_unless(YamlWriter& out, const char* key, const Value& value, const Value& usual = {}) {
  if (value != usual) out.put(key, value);
}

template <typename Enum, std::size_t Size>
std::string name_of(Enum value, const std::array<std::string_view, Size>& names) {
  return std::string(names.at(static_cast<std::size_t>(value)));
}

void write_indexer(YamlWriter& out, const std::optional<Indexer>& indexer) {
  if (!indexer) return;
  out.row("indexer", [&] {
    out.put("heads", indexer->heads);
    out.put("head_dim", indexer->head_dim);
    out.put("top_k", indexer->top_k);
    put_unless(out, "shared", indexer->shared);
  });
}

void write_stored(YamlWriter& out, const char* key, const std::optional<StoredAs>& stored) {
  if (!stored) return;
  out.row(key, [&] {
    out.put("format", to_string(stored->format));
    if (stored->bits) out.put("bits", fmt::to_string(*stored->bits));
  });
}

void write_part(YamlWriter& /*out*/, std::monostate /*none*/) {}

void write_part(YamlWriter& out, const Attention& attention) {
  out.row("attention", [&] {
    out.put("heads", attention.heads);
    out.put("kv_heads", attention.kv_heads);
    out.put("head_dim", attention.head_dim);
    out.put("window", attention.window);
    put_unless(out, "chunked", attention.chunked);
    put_unless(out, "output_gate", attention.output_gate);
    put_unless(out, "sinks", attention.sinks);
    put_unless(out, "bias", name_of(attention.bias, attention_bias_names), {"none"});
    put_unless(out, "qk_norm", name_of(attention.qk_norm, qk_norm_names), {"none"});
    out.put("v_dim", attention.v_dim);
    put_unless(out, "head_gate", attention.head_gate);
    put_unless(out, "keys_as_values", attention.keys_as_values);
    put_unless(out, "shared_cache", attention.shared_cache);
    write_indexer(out, attention.indexer);
  });
}

void write_part(YamlWriter& out, const LatentAttention& attention) {
  out.row("latent_attention", [&] {
    out.put("heads", attention.heads);
    out.put("q_rank", attention.q_rank);
    out.put("kv_rank", attention.kv_rank);
    out.put("nope_dim", attention.nope_dim);
    out.put("rope_dim", attention.rope_dim);
    out.put("v_dim", attention.v_dim);
    write_indexer(out, attention.indexer);
    put_unless(out, "output_gate", attention.output_gate);
    out.put("window", attention.window);
  });
}

void write_part(YamlWriter& out, const CompressedAttention& attention) {
  out.row("compressed_attention", [&] {
    out.put("heads", attention.heads);
    out.put("head_dim", attention.head_dim);
    out.put("rope_dim", attention.rope_dim);
    out.put("q_rank", attention.q_rank);
    out.put("output_groups", attention.output_groups);
    out.put("output_rank", attention.output_rank);
    out.put("window", attention.window);
    put_unless(out, "ratio", attention.ratio);
    write_indexer(out, attention.indexer);
  });
}

void write_part(YamlWriter& out, const Recurrent& recurrent) {
  out.row("recurrent", [&] {
    out.put("rule", name_of(recurrent.rule, recurrence_names));
    out.put("heads", recurrent.heads);
    out.put("head_dim", recurrent.head_dim);
    out.put("key_heads", recurrent.key_heads);
    out.put("state_dim", recurrent.state_dim);
    put_unless(out, "conv_kernel", recurrent.conv_kernel, Recurrent{}.conv_kernel);
    put_unless(out, "low_rank_gate", recurrent.low_rank_gate);
  });
}

void write_part(YamlWriter& out, const Mlp& mlp) {
  out.row("mlp", [&] {
    out.put("width", mlp.width);
    put_unless(out, "gated", mlp.gated, Mlp{}.gated);
    put_unless(out, "bias", mlp.bias);
  });
}

void write_part(YamlWriter& out, const Experts& experts) {
  out.row("experts", [&] {
    out.put("count", experts.count);
    out.put("top_k", experts.top_k);
    out.put("width", experts.width);
    put_unless(out, "gated", experts.gated, Experts{}.gated);
    put_unless(out, "bias", experts.bias);
    put_unless(out, "shared_width", experts.shared_width);
    put_unless(out, "shared_gate", experts.shared_gate);
    out.put("latent", experts.latent);
    put_unless(out, "zero_count", experts.zero_count);
    put_unless(out, "scaled_router", experts.scaled_router);
  });
}

void write_block(YamlWriter& out, const Block& block) {
  out.put("count", block.count);
  if (!block.operators.empty()) write_operators(out, block);
  const auto write = [&](const auto& part) { write_part(out, part); };
  std::visit(write, block.mixer);
  std::visit(write, block.feed_forward);
  put_unless(out, "parallel", block.parallel);
  put_unless(out, "leading", block.leading);
  put_unless(out, "norm_vectors", block.norm_vectors, Block{}.norm_vectors);
  write_stored(out, "mixer_format", block.mixer_format);
  write_stored(out, "feed_forward_format", block.feed_forward_format);
  write_stored(out, "shared_format", block.shared_format);
}

void write_checkpoint(YamlWriter& out, const Precision& precision) {
  if (precision == Precision{}) return;
  const std::string usual = to_string(Format{});
  out.row("checkpoint", [&] {
    put_unless(out, "attention", to_string(precision.attention), usual);
    put_unless(out, "mlp", to_string(precision.mlp), usual);
    put_unless(out, "shared_experts", to_string(precision.shared_experts), usual);
    put_unless(out, "experts", to_string(precision.experts), usual);
    put_unless(out, "kv_cache", to_string(precision.kv_cache), usual);
    if (precision.math) out.put("math", to_string(*precision.math));
  });
}

}  // namespace

std::string to_yaml(const Model& model) {
  return yaml_file([&](YamlWriter& out) {
    out.put("name", Quoted{model.name});
    if (!model.source.empty()) out.put("source", Quoted{model.source});
    if (!model.assumption.empty()) out.put("assumption", Quoted{model.assumption});
    put_unless(out, "hidden", model.hidden);
    put_unless(out, "vocab", model.vocab);
    put_unless(out, "tied_embeddings", model.tied_embeddings);
    put_unless(out, "learned_positions", model.learned_positions);
    put_unless(out, "norm_vectors", model.norm_vectors, Model{}.norm_vectors);
    out.put("max_context", model.max_context);
    put_unless(out, "mtp_layers", model.mtp_layers);
    if (const auto& table = model.layer_embeddings) {
      out.row("layer_embeddings", [&] {
        out.put("vocab", table->vocab);
        out.put("width", table->width);
      });
    }
    put_unless(out, "residual_streams", model.residual_streams, Model{}.residual_streams);
    put_unless(out, "residual_block", model.residual_block);
    put_unless(out, "tower_params", model.tower_params);
    if (const auto& tower = model.vision) {
      out.row("vision", [&] {
        out.put("layers", tower->layers);
        out.put("hidden", tower->hidden);
        out.put("mlp_width", tower->mlp_width);
        put_unless(out, "gated", tower->gated);
        out.put("patch", tower->patch);
        put_unless(out, "merge", tower->merge, 1);
        out.put("tile", tower->tile);
        put_unless(out, "max_tiles", tower->max_tiles, 1);
      });
    }
    out.list("blocks", [&] {
      for (const Block& block : model.blocks) out.map([&] { write_block(out, block); });
    });
    write_checkpoint(out, model.checkpoint);
    if (model.head_format) out.put("head_format", to_string(*model.head_format));
    put_unless(out, "block_scaled_fp8", model.block_scaled_fp8);
    put_unless(out, "narrow_attention", model.narrow_attention);
    if (model.warnings.empty()) return;
    out.list("warnings", [&] {
      for (const std::string& warning : model.warnings) out.add(Quoted{warning});
    });
  });
}

}  // namespace llmsim
