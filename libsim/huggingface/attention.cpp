#include "huggingface/attention.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/text.hpp"

namespace llmsim {
namespace {

const Aliases head_dims = {"head_dim", "attention_head_dim", "kv_channels", "head_size", "d_head"};
constexpr int indexed_ratio = 4;  // Only layers of this ratio have an indexer (DeepSeek-V4).

int read_kv_heads(ConfigKeys& keys, int heads) {
  const auto stated =
      keys.find({"num_key_value_heads", "num_kv_heads", "n_head_kv", "kv_n_heads", "n_kv_heads",
                 "multi_query_group_num", "num_query_groups", "num_attention_groups"});
  // Falcon's newer layout keeps multi_query set, and means the stated count.
  const bool multi_query = keys.flag({"multi_query"});
  const bool newer_falcon = keys.flag({"new_decoder_architecture"});
  const bool one_head = keys.word({"attn_type"}) == "multiquery_attention";
  const bool grouped = keys.flag({"multi_query_attention"}, true);
  if (one_head || (multi_query && !newer_falcon)) return 1;
  return stated && grouped ? read_groups(*stated, heads) : heads;
}

AttentionBias read_attention_bias(ConfigKeys& keys) {
  const bool all = keys.flag({"attention_bias"}, biased_throughout(keys));
  const bool inputs = keys.flag({"qkv_bias", "add_qkv_bias", "use_qkv_bias"}, all);
  const bool output = keys.flag({"attention_out_bias"}, all);
  if (!inputs) return AttentionBias::none;
  return output ? AttentionBias::all : AttentionBias::qkv;
}

QkNorm read_qk_norm(ConfigKeys& keys) {
  const bool over_layer = keys.word({"qk_norm_type"}) == "per_layer";
  if (!keys.flag({"use_qk_norm", "qk_norm", "qk_layernorm", "qk_ln"})) return QkNorm::none;
  return over_layer ? QkNorm::layer : keys.family().qk_norm;
}

/// The entry of a list, or the letter of a text, that stands for a layer.
std::string entry_for(const Field& field, const AttentionPlace& place) {
  const bool is_list = field.node().kind == YamlNode::Kind::list;
  const std::size_t length = is_list ? field.node().children.size() : field.text().size();
  if (length < place.depth)
    field.refuse(fmt::format("describes {} layers, but the model has {}", length, place.depth));
  return lower_case(is_list ? field.node().children[place.layer].text
                            : field.text().substr(place.layer, 1));
}

/// By the rules of transformers' `glm_moe_dsa`.
bool shares_indexer(ConfigKeys& keys, const AttentionPlace& place) {
  const auto types = keys.find({"indexer_types", "index_topk_pattern"});
  const int period =
      std::max(1, keys.integer({"index_topk_freq"}, 0, max_config_layers).value_or(1));
  const int offset = keys.integer({"index_skip_topk_offset"}, 0, max_config_layers).value_or(2);
  if (!types) return std::max(static_cast<int>(place.layer) - offset + 1, 0) % period != 0;
  const std::string type = entry_for(*types, place);
  if (type != "full" && type != "f" && type != "shared" && type != "s")
    types->refuse(fmt::format("{} is not allowed; give full or shared", in_quotes(type)));
  return type.starts_with('s');
}

Indexer read_indexer(ConfigKeys& keys, const AttentionPlace& place) {
  Indexer indexer{.heads = keys.size({"index_n_heads", "sparse_num_index_heads"},
                                     "indexer head count", max_config_heads),
                  .head_dim = keys.size({"index_head_dim", "sparse_index_dim"}, "indexer head size",
                                        max_config_head_width),
                  .shared = shares_indexer(keys, place)};
  const auto blocks =
      keys.integer({"index_topk_blocks", "sparse_topk_blocks"}, 1, max_config_heads);
  indexer.top_k = blocks ? *blocks * keys.size({"index_block_size", "sparse_block_size"},
                                               "indexer block size", max_config_head_width)
                         : keys.size({"index_topk"}, "indexer selection", max_config_tokens);
  return indexer;
}

/// Grouped attention is sparse where its kind says so, or else where `sparse_attention_config`
/// does.
std::optional<Indexer> read_block_indexer(ConfigKeys& keys, const AttentionPlace& place) {
  const auto stated = keys.find({"sparse_attention_config"});
  return keys.within(stated, [&]() -> std::optional<Indexer> {
    if (!place.sparse && !keys.find({"index_topk_blocks", "sparse_topk_blocks"})) return {};
    const Indexer indexer = read_indexer(keys, place);
    const auto layers = keys.find({"sparse_attention_freq"});
    const bool used = keys.flag({"use_sparse_attention"}, stated.has_value());
    const bool here = place.sparse || (used && (!layers || entry_for(*layers, place) != "0"));
    return here ? std::optional(indexer) : std::nullopt;
  });
}

LatentAttention read_latent_attention(ConfigKeys& keys, int hidden, const AttentionPlace& place) {
  LatentAttention attention{.heads = read_heads(keys)};
  if (const int rank = keys.integer({"q_lora_rank"}, 0, max_config_width).value_or(0); rank > 0) {
    attention.q_rank = rank;
  }
  attention.kv_rank = keys.size({"kv_lora_rank"}, "latent size", max_config_width);
  attention.nope_dim = keys.size({"qk_nope_head_dim"}, "key size", max_config_head_width);
  attention.rope_dim =
      keys.require({"qk_rope_head_dim"}, "rotary size").integer(0, max_config_head_width);
  attention.v_dim = read_head_dim(keys, {"v_head_dim"}, hidden, attention.heads);
  if (keys.find({"index_topk"})) attention.indexer = read_indexer(keys, place);
  attention.output_gate = keys.flag({"mla_use_output_gate", "attn_output_gate"});
  // The latent replaces these.
  keys.skip({"num_key_value_heads", "head_dim", "qk_head_dim", "use_qk_norm"});
  keys.accept({"attention_bias"}, "false");
  keys.accept({"attention_method"}, "MLA");
  return attention;
}

CompressedAttention read_compressed_attention(ConfigKeys& keys, const AttentionPlace& place) {
  CompressedAttention attention{.heads = read_heads(keys), .ratio = place.ratio};
  attention.head_dim = keys.size(head_dims, "head size", max_config_head_width);
  const auto rotary = keys.find({"partial_rotary_factor"});
  attention.rope_dim =
      keys.integer({"qk_rope_head_dim"}, 0, attention.head_dim)
          .value_or(rotary ? static_cast<int>(rotary->number({0, 1}) * attention.head_dim) : 0);
  attention.q_rank = keys.size({"q_lora_rank"}, "query rank", max_config_width);
  attention.output_groups =
      read_groups(keys.require({"o_groups"}, "output groups"), attention.heads);
  attention.output_rank = keys.size({"o_lora_rank"}, "output rank", max_config_head_width);
  attention.window = keys.size({"sliding_window", "window_size"}, "window", max_config_tokens);
  keys.skip({"index_n_heads", "index_head_dim", "index_topk", "qk_nope_head_dim"});
  if (place.sparse || place.ratio == indexed_ratio) attention.indexer = read_indexer(keys, place);
  keys.accept({"num_key_value_heads"}, "1");
  keys.accept({"attention_bias"}, "false");
  return attention;
}

/// Lays the keys that only local or only global layers have over those of all layers.
void read_own_shape(ConfigKeys& keys, Attention& attention, bool local) {
  const auto either = [&](Aliases of_local, Aliases of_global) {
    const auto own = keys.find(local ? of_local : of_global);
    keys.skip(local ? of_global : of_local);
    return own;
  };
  if (const auto heads = either({"swa_num_attention_heads", "num_sliding_attention_heads"}, {}))
    attention.heads = heads->integer(1, max_config_heads);
  attention.kv_heads = read_kv_heads(keys, attention.heads);
  // Gemma 4 takes its global count only where keys serve as values.
  const bool keys_as_values = keys.flag({"attention_k_eq_v"}, !keys.find({"attention_k_eq_v"}));
  if (const auto heads = either({"swa_num_key_value_heads"}, {"num_global_key_value_heads"})) {
    if (local || keys_as_values) attention.kv_heads = read_groups(*heads, attention.heads);
  } else if (local && keys.family().window_doubles_kv_heads) {
    attention.kv_heads *= 2;
  }
  if (const auto size = either({"swa_head_dim"}, {"global_head_dim"}))
    attention.head_dim = size->integer(1, max_config_head_width);
  if (const auto size = either({"swa_v_head_dim"}, {}))
    attention.v_dim = size->integer(1, max_config_head_width);
  if (const auto sinks = either({"add_swa_attention_sink_bias"}, {"add_full_attention_sink_bias"}))
    attention.sinks = sinks->flag();
  attention.keys_as_values = keys.flag({"attention_k_eq_v"}) && !local;
}

void read_gate(ConfigKeys& keys, Attention& attention) {
  const std::string gating = keys.word({"gating"});
  const bool per_head = gating == "true" || gating == "per-head";
  if (!per_head && !gating.empty() && gating != "false" && gating != "per-element")
    keys.reject("gating", gating);
  attention.head_gate = keys.flag({"use_head_wise_attn_gate"}) ? gating != "per-element" : per_head;
  attention.output_gate = keys.flag({"attn_output_gate"}) || gating == "per-element";
}

Attention read_grouped_attention(ConfigKeys& keys, int hidden, const AttentionPlace& place) {
  Attention attention{.sinks = keys.family().sinks};
  const auto heads = keys.find({"num_attention_heads_per_layer"});
  attention.heads = read_heads(keys);
  attention.head_dim = read_head_dim(keys, head_dims, hidden, attention.heads);
  if (heads) {
    std::ignore = entry_for(*heads, place);
    attention.heads = heads->items().at(place.layer).integer(1, max_config_heads);
  }
  attention.v_dim = keys.integer({"v_head_dim"}, 1, max_config_head_width);
  read_own_shape(keys, attention, place.local);
  if (attention.v_dim == attention.head_dim) attention.v_dim.reset();
  read_gate(keys, attention);
  attention.bias = read_attention_bias(keys);
  attention.qk_norm = read_qk_norm(keys);
  attention.shared_cache = shares_cache(keys, place.layer, place.depth);
  attention.indexer = read_block_indexer(keys, place);
  return attention;
}

}  // namespace

int read_heads(ConfigKeys& keys) {
  return keys.size({"num_attention_heads", "n_head", "n_heads", "num_heads", "attention_heads"},
                   "head count", max_config_heads);
}

int read_groups(const Field& field, int heads) {
  const int groups = uniform_integer(field, 1, heads);
  if (heads % groups != 0) {
    field.refuse(fmt::format("must divide the {} heads, and {} does not", heads, groups));
  }
  return groups;
}

int read_head_dim(ConfigKeys& keys, Aliases spellings, int hidden, int heads) {
  const bool implied = hidden % heads == 0;
  if (implied && !keys.find(spellings)) return hidden / heads;
  return keys.size(
      spellings,
      fmt::format("head size, and {} heads do not divide the hidden size of {}", heads, hidden),
      max_config_head_width);
}

bool biased_throughout(ConfigKeys& keys) {
  const bool biased = keys.flag({"use_bias", "bias", "enable_bias", "add_bias_linear"});
  return !keys.flag({"no_bias"}, !biased);
}

bool shares_cache(ConfigKeys& keys, std::size_t layer, std::size_t depth) {
  const int sharing =
      keys.integer({"num_kv_shared_layers"}, 0, static_cast<int>(depth) - 1).value_or(0);
  return layer + static_cast<std::size_t>(sharing) >= depth;
}

Mixer read_attention(ConfigKeys& keys, int hidden, const AttentionPlace& place) {
  if (keys.find({"kv_lora_rank"})) return read_latent_attention(keys, hidden, place);
  if (keys.find({"o_lora_rank", "compress_ratios"}) || place.ratio > 0)
    return read_compressed_attention(keys, place);
  const auto other = keys.find({"attention_other_setting"});
  return keys.within(place.local ? other : std::nullopt, [&] {
    keys.accept({"attention_type"}, "sliding_attention");
    return Mixer(read_grouped_attention(keys, hidden, place));
  });
}

}  // namespace llmsim
