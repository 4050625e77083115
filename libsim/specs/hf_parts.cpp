#include "specs/hf_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace llmsim {
namespace {

constexpr int max_experts = 1 << 16;
constexpr int max_conv_kernel = 1024;
// Where intermediate_size is the width of an expert, the dense layers have a key of their own.
const Aliases dense_widths = {"intermediate_size_mlp", "dense_intermediate_size"};

int read_heads(ConfigKeys& keys) {
  return keys.size({"num_attention_heads", "n_head", "n_heads", "num_heads", "attention_heads"},
                   "head count", max_config_heads);
}

/// A count of key heads, each of which serves the same number of `heads`.
int read_groups(const Field& field, int heads) {
  const int groups = uniform_integer(field, 1, heads);
  if (heads % groups != 0) {
    field.refuse(fmt::format("must divide the {} heads, and {} does not", heads, groups));
  }
  return groups;
}

int read_kv_heads(ConfigKeys& keys, int heads) {
  const auto stated = keys.find({"num_key_value_heads", "num_kv_heads", "n_head_kv", "kv_n_heads",
                                 "n_kv_heads", "multi_query_group_num", "num_query_groups"});
  // Falcon's newer layout keeps multi_query set, and means the stated count.
  const bool multi_query = keys.flag({"multi_query"});
  const bool newer_falcon = keys.flag({"new_decoder_architecture"});
  const bool one_head = keys.word({"attn_type"}) == "multiquery_attention";
  const bool grouped = keys.flag({"multi_query_attention"}, true);
  if (one_head || (multi_query && !newer_falcon)) return 1;
  return stated && grouped ? read_groups(*stated, heads) : heads;
}

int read_head_dim(ConfigKeys& keys, Aliases spellings, int hidden, int heads) {
  const bool implied = hidden % heads == 0;
  if (implied && !keys.find(spellings)) return hidden / heads;
  return keys.size(
      spellings,
      fmt::format("head size, and {} heads do not divide the hidden size of {}", heads, hidden),
      max_config_head_width);
}

/// The switch that some families have for the biases of all their matrices.
bool biased_throughout(ConfigKeys& keys) {
  const bool biased = keys.flag({"use_bias", "bias", "enable_bias", "add_bias_linear"});
  return !keys.flag({"no_bias"}, !biased);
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

LatentAttention read_latent_attention(ConfigKeys& keys, int hidden) {
  LatentAttention attention{.heads = read_heads(keys)};
  if (const int rank = keys.integer({"q_lora_rank"}, 0, max_config_width).value_or(0); rank > 0) {
    attention.q_rank = rank;
  }
  attention.kv_rank = keys.size({"kv_lora_rank"}, "latent size", max_config_width);
  attention.nope_dim = keys.size({"qk_nope_head_dim"}, "key size", max_config_head_width);
  attention.rope_dim =
      keys.require({"qk_rope_head_dim"}, "rotary size").integer(0, max_config_head_width);
  attention.v_dim = read_head_dim(keys, {"v_head_dim"}, hidden, attention.heads);
  if (keys.find({"index_topk"})) {
    attention.indexer = Indexer{
        .heads = keys.size({"index_n_heads"}, "indexer head count", max_config_heads),
        .head_dim = keys.size({"index_head_dim"}, "indexer head size", max_config_head_width),
        .top_k = keys.size({"index_topk"}, "indexer selection", max_config_tokens)};
  }
  // The latent replaces these.
  keys.skip({"num_key_value_heads", "head_dim", "qk_head_dim", "use_qk_norm"});
  keys.accept({"attention_bias"}, "false");
  return attention;
}

int read_conv_kernel(ConfigKeys& keys, Aliases spellings) {
  return keys.integer(spellings, 1, max_conv_kernel).value_or(Recurrent{}.conv_kernel);
}

Recurrent read_gated_delta(ConfigKeys& keys) {
  const int heads = keys.size({"linear_num_value_heads"}, "value head count", max_config_heads);
  return {.heads = heads,
          .head_dim = keys.size({"linear_value_head_dim"}, "value size", max_config_head_width),
          .key_heads = read_groups(keys.require({"linear_num_key_heads"}, "key head count"), heads),
          .state_dim = keys.size({"linear_key_head_dim"}, "key size", max_config_head_width),
          .conv_kernel = read_conv_kernel(keys, {"linear_conv_kernel_dim"})};
}

/// Linear attention whose keys and values have the same heads.
Recurrent square_delta(int heads, int head_dim, int conv_kernel) {
  return {.heads = heads,
          .head_dim = head_dim,
          .key_heads = heads,
          .state_dim = head_dim,
          .conv_kernel = conv_kernel};
}

Recurrent read_kimi_delta(ConfigKeys& keys) {
  keys.warn(
      "its linear attention is counted as gated delta layers, whose gates have full rank, so the "
      "weights of these layers are overstated");
  if (const auto delta = keys.find({"linear_attn_config"})) {
    return square_delta((*delta)["num_heads"].integer(1, max_config_heads),
                        (*delta)["head_dim"].integer(1, max_config_head_width),
                        (*delta)["short_conv_kernel_size"].integer(1, max_conv_kernel));
  }
  return square_delta(keys.size({"linear_num_heads"}, "head count", max_config_heads),
                      keys.size({"linear_head_dim"}, "head size", max_config_head_width),
                      read_conv_kernel(keys, {"linear_conv_kernel_dim"}));
}

Recurrent read_mamba(ConfigKeys& keys, int hidden) {
  const int heads = keys.size({"mamba_num_heads", "mamba_n_heads", "num_heads"},
                              "head count for its recurrent layers", max_config_heads);
  const auto stated = keys.find({"mamba_expand", "expand"});
  const double expansion = stated ? stated->number({1, 64}) : 2;
  const int width = keys.integer({"mamba_d_ssm"}, 1, max_config_width)
                        .value_or(static_cast<int>(expansion * hidden));
  const Aliases head_dim = {"mamba_head_dim", "mamba_d_head"};
  const bool derived = !keys.find(head_dim) || keys.word(head_dim) == "auto";
  Recurrent mamba{.rule = Recurrence::mamba2, .heads = heads};
  mamba.head_dim = derived ? width / heads : keys.size(head_dim, "", max_config_head_width);
  mamba.key_heads = read_groups(
      keys.require({"n_groups", "mamba_n_groups", "mamba_num_groups"}, "group count"), heads);
  mamba.state_dim = keys.size({"ssm_state_size", "mamba_d_state", "mamba_state_dim", "state_size"},
                              "state size", max_config_head_width);
  mamba.conv_kernel = read_conv_kernel(keys, {"conv_kernel", "mamba_d_conv"});
  keys.accept({"head_dim"}, std::to_string(mamba.head_dim));
  keys.accept({"use_conv_bias", "mamba_conv_bias"}, "true");
  return mamba;
}

bool feed_forward_bias(ConfigKeys& keys) {
  return keys.flag({"mlp_bias", "use_mlp_bias"}, biased_throughout(keys));
}

int read_shared_width(ConfigKeys& keys, int expert_width) {
  const auto count = keys.find(
      {"n_shared_experts", "num_shared_experts", "moe_num_shared_experts", "num_shared_expert"});
  const auto stated =
      keys.integer({"shared_expert_intermediate_size", "moe_shared_expert_intermediate_size",
                    "shared_intermediate_size"},
                   0, max_config_width);
  if (keys.flag({"enable_moe_block"})) {  // The dense layer stays, beside the experts.
    return keys.size({"intermediate_size"}, "feed-forward width", max_config_width);
  }
  const bool used = keys.flag({"use_mixed_mlp_moe"}, true);
  const int width = stated.value_or(expert_width);
  if (!used || width == 0) return 0;
  return count ? width * uniform_integer(*count, 0, max_config_width / width) : stated.value_or(0);
}

/// Experts that read a latent have the weights of narrower ones that read the hidden state. The two
/// projections to and from the latent have those of an ungated shared expert.
void fold_latent(ConfigKeys& keys, int hidden, Experts& experts) {
  const auto latent = keys.integer({"moe_latent_size"}, 1, hidden);
  if (!latent) return;
  experts.width = static_cast<int>(std::lround(1.0 * experts.width * *latent / hidden));
  experts.shared_width += *latent;
  keys.warn("moe_latent_size: counted as narrower experts, so their traffic is overstated");
}

}  // namespace

Mixer read_attention(ConfigKeys& keys, int hidden, bool global) {
  if (keys.find({"kv_lora_rank"})) return read_latent_attention(keys, hidden);
  Attention attention{.heads = read_heads(keys)};
  attention.kv_heads = read_kv_heads(keys, attention.heads);
  attention.head_dim =
      read_head_dim(keys, {"head_dim", "attention_head_dim", "kv_channels", "head_size", "d_head"},
                    hidden, attention.heads);
  if (global) {
    const auto kv_heads = keys.find({"num_global_key_value_heads"});
    if (kv_heads) attention.kv_heads = read_groups(*kv_heads, attention.heads);
    attention.head_dim =
        keys.integer({"global_head_dim"}, 1, max_config_head_width).value_or(attention.head_dim);
  }
  attention.output_gate = keys.flag({"attn_output_gate"});
  attention.sinks = keys.family().sinks;
  attention.bias = read_attention_bias(keys);
  attention.qk_norm = read_qk_norm(keys);
  keys.accept({"v_head_dim"}, std::to_string(attention.head_dim));
  return attention;
}

Recurrent read_recurrent(ConfigKeys& keys, int hidden) {
  keys.accept({"mamba_ssm_dtype", "mamba_ssm_cache_dtype"}, "float32");
  if (keys.find({"linear_num_value_heads"})) return read_gated_delta(keys);
  if (keys.find({"linear_attn_config", "linear_num_heads"})) return read_kimi_delta(keys);
  if (keys.find({"attn_type_list"})) {
    keys.warn("attn_type_list: lightning attention is counted as gated delta layers");
    const int heads = read_heads(keys);
    return square_delta(heads, read_head_dim(keys, {"head_dim"}, hidden, heads), 1);
  }
  return read_mamba(keys, hidden);
}

Mlp read_mlp(ConfigKeys& keys, int hidden) {
  const Aliases widths = {"intermediate_size", "ffn_dim", "n_inner", "ffn_hidden_size", "d_ff"};
  Mlp mlp{.gated = keys.flag({"use_gated_activation"}, keys.family().gated),
          .bias = feed_forward_bias(keys)};
  int own = keys.integer(dense_widths, 0, max_config_width).value_or(0);
  // With no routed experts, the shared one is all that a layer has.
  if (own == 0 && !read_experts(keys, hidden)) {
    own = keys.integer({"shared_intermediate_size"}, 0, max_config_width).value_or(0);
  }
  const auto ratio = keys.find({"expansion_ratio", "mlp_ratio"});
  if (const auto stated = keys.find(widths); own > 0) {
    mlp.width = own;
  } else if (ratio && !stated) {
    mlp.width = static_cast<int>(std::lround(ratio->number({0, 64}) * hidden));
  } else {
    mlp.width = keys.size(widths, "feed-forward width", max_config_width);
  }
  if (keys.family().fused_width) mlp.width /= 2;
  return mlp;
}

std::optional<Experts> read_experts(ConfigKeys& keys, int hidden) {
  const Aliases counts = {"num_experts", "n_routed_experts", "num_local_experts",
                          "moe_num_experts"};
  const Aliases top_k = {"num_experts_per_tok", "experts_per_token", "num_experts_per_token",
                         "moe_top_k",           "moe_topk",          "moe_k",
                         "top_k_experts"};
  const Aliases widths = {"moe_intermediate_size", "expert_intermediate_size", "intermediate_size",
                          "ffn_hidden_size"};
  // A config that speaks of routing has experts, even if it forgets to count them.
  if (!keys.find(counts) && keys.integer(top_k, 0, max_experts).value_or(0) > 1) {
    keys.require(counts, "expert count");
  }
  const int count = keys.integer(counts, 0, max_experts).value_or(0);
  keys.skip(dense_widths);
  if (!keys.flag({"is_moe", "enable_moe_block"}, true) || count <= 1) {
    keys.skip(top_k);
    keys.skip({"moe_intermediate_size"});
    return std::nullopt;
  }
  Experts experts{.count = count,
                  .top_k = keys.size(top_k, "count of experts for a token", count),
                  .width = keys.size(widths, "expert width", max_config_width),
                  .gated = keys.family().gated,
                  .bias = feed_forward_bias(keys)};
  experts.shared_width = read_shared_width(keys, experts.width);
  experts.shared_gate = keys.family().shared_gate && experts.shared_width > 0;
  if (!experts.gated) fold_latent(keys, hidden, experts);
  return experts;
}

}  // namespace llmsim
