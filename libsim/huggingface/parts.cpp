#include "huggingface/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "huggingface/attention.hpp"

namespace llmsim {
namespace {

constexpr int max_experts = 1 << 16;
constexpr int max_conv_kernel = 1024;
// Where intermediate_size is the width of an expert, the dense layers have a key of their own.
const Aliases dense_widths = {"intermediate_size_mlp", "dense_intermediate_size"};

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
Recurrent square_state(Recurrence rule, int heads, int head_dim) {
  return {.rule = rule,
          .heads = heads,
          .head_dim = head_dim,
          .key_heads = heads,
          .state_dim = head_dim};
}

Recurrent read_kimi_delta(ConfigKeys& keys) {
  const auto nested = keys.find({"linear_attn_config"});
  keys.skip({"linear_num_heads", "linear_head_dim", "kda_layers", "full_attn_layers"});
  return keys.within(nested, [&] {
    Recurrent delta = square_state(
        Recurrence::kimi_delta,
        keys.size({nested ? "num_heads" : "linear_num_heads"}, "head count", max_config_heads),
        keys.size({nested ? "head_dim" : "linear_head_dim"}, "head size", max_config_head_width));
    delta.conv_kernel =
        read_conv_kernel(keys, {"short_conv_kernel_size", "linear_conv_kernel_dim"});
    delta.low_rank_gate = !keys.flag({"use_full_rank_gate"});
    return delta;
  });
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
                    "shared_intermediate_size", "share_expert_dim", "share_expert_dims"},
                   0, max_config_width);
  if (keys.flag({"enable_moe_block"})) {  // The dense layer stays, beside the experts.
    return keys.size({"intermediate_size"}, "feed-forward width", max_config_width);
  }
  const bool used = keys.flag({"use_mixed_mlp_moe"}, true);
  const int width = stated.value_or(expert_width);
  if (!used || width == 0) return 0;
  return count ? width * uniform_integer(*count, 0, max_config_width / width) : stated.value_or(0);
}

}  // namespace

Recurrent read_recurrent(ConfigKeys& keys, int hidden) {
  keys.accept({"mamba_ssm_dtype", "mamba_ssm_cache_dtype"}, "float32");
  // A model may have no attention layer, and these keys all the same.
  keys.skip({"num_attention_heads", "num_key_value_heads"});
  keys.accept({"attention_bias"}, "false");
  if (keys.find({"linear_num_value_heads"})) return read_gated_delta(keys);
  if (keys.find({"linear_attn_config", "linear_num_heads"})) return read_kimi_delta(keys);
  if (keys.find({"attn_type_list"})) {
    const int heads = read_heads(keys);
    Recurrent lightning = square_state(Recurrence::lightning, heads,
                                       read_head_dim(keys, {"head_dim"}, hidden, heads));
    lightning.conv_kernel = 1;
    keys.skip({"block_size"});
    return lightning;
  }
  return read_mamba(keys, hidden);
}

Mlp read_mlp(ConfigKeys& keys, int hidden) {
  const Aliases widths = {"intermediate_size", "ffn_dim", "n_inner", "ffn_hidden_size", "d_ff"};
  Mlp mlp{.gated = keys.flag({"use_gated_activation"}, keys.family().gated),
          .bias = feed_forward_bias(keys)};
  int own = keys.integer(dense_widths, 0, max_config_width).value_or(0);
  // With no routed experts, the shared one is all that a layer has.
  if (own == 0 && !read_experts(keys)) {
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

std::optional<Experts> read_experts(ConfigKeys& keys) {
  const Aliases counts = {"num_experts", "n_routed_experts", "num_local_experts",
                          "moe_num_experts"};
  const Aliases top_k = {"num_experts_per_tok", "experts_per_token", "num_experts_per_token",
                         "moe_top_k",           "moe_topk",          "moe_k",
                         "top_k_experts"};
  const Aliases widths = {"moe_intermediate_size", "expert_intermediate_size",
                          "expert_ffn_hidden_size", "intermediate_size", "ffn_hidden_size"};
  // A config that speaks of routing has experts, even if it forgets to count them.
  if (!keys.find(counts) && keys.integer(top_k, 0, max_experts).value_or(0) > 1) {
    keys.require(counts, "expert count");
  }
  const int count = keys.integer(counts, 0, max_experts).value_or(0);
  keys.skip(dense_widths);
  if (!keys.flag({"is_moe", "use_moe", "enable_moe_block"}, true) || count <= 1) {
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
  experts.latent =
      keys.integer({"moe_latent_size", "routed_expert_hidden_size"}, 1, max_config_width);
  experts.zero_count = keys.integer({"zero_expert_num"}, 0, max_experts).value_or(0);
  keys.accept({"zero_expert_type"}, "identity");
  experts.scaled_router = keys.flag({"enable_moe_block"});
  return experts;
}

}  // namespace llmsim
