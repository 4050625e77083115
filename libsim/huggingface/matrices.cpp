#include "huggingface/matrices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <variant>

#include "huggingface/keys.hpp"
#include "huggingface/patterns.hpp"

namespace llmsim {
namespace {

using Matrices = std::vector<Matrix>;

/// Lists the matrices of one block.
struct Lister {
  const ModuleNames* modules;
  double hidden;
  Matrices all;

  void add(const std::string& module, std::vector<std::string_view> spellings, double values) {
    all.push_back({WeightPart::mixer, module, std::move(spellings), values});
  }

  void operator()(std::monostate /*none*/) {}

  void operator()(const Attention& mixer) {
    const std::string& module = modules->attention;
    const double v_dim = mixer.v_dim.value_or(mixer.head_dim);
    const double mixed = hidden * mixer.heads * v_dim;
    const auto input = [&](std::string_view own, std::string_view brief, double values) {
      add(module, {own, brief, "qkv_proj", "query_key_value", "c_attn", "Wqkv", "wqkv"}, values);
    };
    input("q_proj", "wq", hidden * mixer.heads * mixer.head_dim + (mixer.output_gate ? mixed : 0));
    const double cached = mixer.shared_cache ? 0 : hidden * mixer.kv_heads;
    input("k_proj", "wk", cached * mixer.head_dim);
    input("v_proj", "wv", mixer.keys_as_values ? 0 : cached * v_dim);
    add(module, {"o_proj", "out_proj", "wo", "dense", "c_proj"}, mixed);
  }

  void operator()(const LatentAttention& mixer) {
    const std::string& module = modules->attention;
    const double heads = mixer.heads;
    const double queries = heads * (mixer.nope_dim + mixer.rope_dim);
    const double q_rank = mixer.q_rank.value_or(0);
    add(module, {"kv_a_proj_with_mqa", "wkv_a", "fused_qkv_a_proj_with_mqa", "fused_qkv_a_proj"},
        hidden * (mixer.kv_rank + mixer.rope_dim));
    add(module, {"kv_b_proj", "wkv_b"}, heads * mixer.kv_rank * (mixer.nope_dim + mixer.v_dim));
    add(module, {"o_proj", "wo"}, heads * mixer.v_dim * hidden);
    add(module, {"q_a_proj", "wq_a", "fused_qkv_a_proj_with_mqa", "fused_qkv_a_proj"},
        hidden * q_rank);
    add(module, {"q_b_proj", "wq_b"}, queries * q_rank);
    add(module, {"q_proj", "wq"}, mixer.q_rank ? 0 : hidden * queries);
    if (mixer.output_gate) add(module, {"g_proj"}, heads * mixer.v_dim * hidden);
  }

  void operator()(const CompressedAttention& mixer) {
    const std::string& module = modules->attention;
    const double mixed = 1.0 * mixer.heads * mixer.head_dim;
    add(module, {"q_a_proj", "wq_a", "fused_wqa_wkv"}, hidden * mixer.q_rank);
    add(module, {"kv_proj", "wkv", "fused_wqa_wkv"}, hidden * mixer.head_dim);
    add(module, {"q_b_proj", "wq_b"}, mixed * mixer.q_rank);
    add(module, {"o_a_proj", "wo_a"}, mixed * mixer.output_rank);
    add(module, {"o_b_proj", "wo_b"}, hidden * mixer.output_groups * mixer.output_rank);
  }

  void operator()(const Recurrent& mixer) {
    const bool as_attention =
        mixer.rule == Recurrence::kimi_delta || mixer.rule == Recurrence::lightning;
    const std::string& module = as_attention ? modules->attention : modules->recurrent;
    const double values = hidden * mixer.heads * mixer.head_dim;
    const double keys = hidden * mixer.key_heads * mixer.state_dim;
    const auto input = [&](std::string_view own, double size) {
      add(module, {own, "qkv_proj", "in_proj", "in_proj_qkvz", "in_proj_qkv"}, size);
    };
    input(as_attention ? "q_proj" : "in_proj", keys);
    input(as_attention ? "k_proj" : "in_proj", keys);
    input(as_attention ? "v_proj" : "in_proj", values);
    add(module, {as_attention ? "g_proj" : "in_proj", "output_gate", "in_proj_qkvz", "in_proj_z"},
        mixer.low_rank_gate ? 0 : values);
    add(module, {as_attention ? "o_proj" : "out_proj", "out_proj"}, values);
  }

  /// The two or three matrices of a feed-forward module, with `values` in each.
  void add_mlp(WeightPart part, const std::string& module, bool gated, double values,
               int experts = 0) {
    if (gated) all.push_back({part, module, {"gate_proj", "gate_up_proj", "w1"}, values, experts});
    all.push_back({part,
                   module,
                   {"up_proj", "gate_up_proj", "w3", "fc1", "c_fc", "dense_h_to_4h"},
                   values,
                   experts});
    all.push_back(
        {part, module, {"down_proj", "w2", "fc2", "c_proj", "dense_4h_to_h"}, values, experts});
  }

  void operator()(const Mlp& mlp) {
    add_mlp(WeightPart::feed_forward, modules->feed_forward, mlp.gated, hidden * mlp.width);
  }

  void operator()(const Experts& experts) {
    const double width = experts.latent ? *experts.latent : hidden;
    add_mlp(WeightPart::feed_forward, modules->experts, experts.gated, width * experts.width,
            experts.count);
    if (experts.shared_width > 0)
      add_mlp(WeightPart::shared_experts, modules->shared_experts, experts.gated,
              hidden * experts.shared_width);
  }
};

/// The first of `others` that the lists mention, if they do not mention `usual` or it must yield.
std::string mentioned(const std::set<std::string>& words, const std::string& usual, Aliases others,
                      bool yields = false) {
  if (!yields && words.contains(usual.substr(0, usual.find('.')))) return usual;
  for (const std::string_view other : others) {
    if (words.contains(std::string(other))) return std::string(other);
  }
  return usual;
}

}  // namespace

MatrixNames::MatrixNames(const Family& family, bool nested, const std::set<std::string>& words)
    : words_(&words),
      stacks_{family.modules.layers},
      modules_(family.modules),
      blocks_a_layer_(family.doubled_layers || family.mamba_beside_attention ? 2 : 1),
      numbered_halves_(family.doubled_layers) {
  if (modules_.layers != ModuleNames{}.layers) stacks_.push_back(ModuleNames{}.layers);
  if (nested || words.contains("language_model")) {
    stacks_.push_back("language_model." + modules_.layers);
    stacks_.emplace_back("model.language_model.layers");
  }
  if (words.contains("thinker")) stacks_.push_back("thinker." + modules_.layers);

  // A checkpoint may keep `mlp` for its dense layers, and call those with experts something else.
  const bool dense_name = modules_.experts.empty();
  modules_.experts = mentioned(words, dense_name ? modules_.feed_forward : modules_.experts,
                               {"block_sparse_moe", "moe", "ffn", "feed_forward"}, dense_name);
  if (!dense_name && !words.contains(modules_.experts) && modules_.shared_experts != "mlp")
    modules_.experts = mentioned(words, modules_.experts, {"mlp"});
  modules_.feed_forward = mentioned(words, modules_.feed_forward, {"mlp", "ffn", "feed_forward"});
  modules_.attention =
      mentioned(words, modules_.attention, {"self_attn", "attn", "attention", "self_attention"});
  if (modules_.shared_experts.empty()) {
    modules_.shared_experts = modules_.experts + "." +
                              mentioned(words, "shared_experts", {"shared_expert", "shared_mlp"});
  }
  modules_.shared_experts = mentioned(words, modules_.shared_experts, {"share_expert"}, true);
}

std::vector<Matrix> MatrixNames::matrices(const Block& block, std::size_t index,
                                          double hidden) const {
  ModuleNames modules = modules_;
  if (numbered_halves_) {
    modules.attention += fmt::format(".{}", index % 2);
    modules.feed_forward = modules.shared_experts = fmt::format("mlps.{}", index % 2);
  }
  Lister lister{.modules = &modules, .hidden = hidden};
  std::visit(lister, block.mixer);
  std::visit(lister, block.feed_forward);
  // Only the spellings that the lists use are worth a look.
  for (Matrix& matrix : lister.all) {
    const std::string_view first = matrix.spellings.front();
    std::erase_if(matrix.spellings, [&](std::string_view spelling) {
      return spelling != first && !words_->contains(std::string(spelling));
    });
  }
  return lister.all;
}

std::vector<std::string> MatrixNames::names(const Matrix& matrix, std::size_t index,
                                            int expert) const {
  // Experts are numbered, or stacked in one tensor, which a module named `moe` may hold itself.
  std::vector<std::string> modules{matrix.module};
  if (matrix.experts > 0) {
    modules = {fmt::format("{}.experts.{}", matrix.module, expert)};
    if (words_->contains(std::string(stacked_experts)))
      modules.push_back(matrix.module + ".experts");
    if (matrix.module == "moe")
      modules.insert(modules.end(), {"moe", "experts", fmt::format("experts.{}", expert)});
  }
  std::vector<std::string> names;
  for (const std::string& stack : stacks_) {
    for (const std::string& module : modules) {
      for (const std::string_view spelling : matrix.spellings)
        names.push_back(fmt::format("{}.{}.{}.{}", stack, layer_of(index), module, spelling));
    }
  }
  return names;
}

bool is_module_word(std::string_view word) {
  constexpr std::string_view known =
      "model language_model thinker transformer backbone decoder layers blocks h self_attn attn "
      "attention self_attention linear_attn mixer mamba mlp mlps ffn feed_forward moe "
      "block_sparse_moe experts shared_experts shared_expert share_expert shared_mlp weight "
      "q k v o qkv out in gate up down gate_up w1 w2 w3 q_a q_b kv_a kv_b";
  if (word.find_first_not_of("0123456789") == std::string_view::npos) return true;
  if (word.starts_with("in_proj") || word == "_proj" || word == "kv_a_proj_with_mqa") return true;
  if (word.ends_with("_proj")) word.remove_suffix(std::string_view("_proj").size());
  return std::ranges::any_of(std::views::split(known, ' '),
                             [&](const auto& each) { return std::ranges::equal(each, word); });
}

}  // namespace llmsim
