#include "specs/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>

namespace llmsim {
namespace {

enum class Fault : std::uint8_t {
  none,
  tp,
  pp,
  no_experts,
  ep,
  spare_copies,
  overlap,
  decode_cp,
  prefill_cp
};

/// Fewer KV heads than ranks are copied, so either count may divide the other.
bool shares_evenly(int heads, int tp) { return heads % tp == 0 || tp % heads == 0; }

bool block_splits(const Block& block, int tp) {
  if (!block.operators.empty()) return tp == 1;
  if (const auto* mlp = std::get_if<Mlp>(&block.feed_forward); mlp && mlp->width % tp != 0) {
    return false;
  }
  if (const auto* mixer = std::get_if<Attention>(&block.mixer)) {
    return mixer->heads % tp == 0 && shares_evenly(mixer->kv_heads, tp);
  }
  if (const auto* mixer = std::get_if<Recurrent>(&block.mixer)) {
    return mixer->heads % tp == 0 && shares_evenly(mixer->key_heads, tp);
  }
  if (const auto* mixer = std::get_if<CompressedAttention>(&block.mixer)) {
    return mixer->heads % tp == 0 && shares_evenly(mixer->output_groups, tp);
  }
  const auto* latent = std::get_if<LatentAttention>(&block.mixer);
  return latent == nullptr || latent->heads % tp == 0;
}

bool experts_split(const Model& model, int ranks, int ep) {
  return ranks % ep == 0 && std::ranges::all_of(model.blocks, [&](const Block& block) {
           const auto* experts = std::get_if<Experts>(&block.feed_forward);
           return experts == nullptr ||
                  (ep <= experts->count && experts->width % (ranks / ep) == 0);
         });
}

Fault first_fault(const Model& model, const Layout& layout) {
  if (!splits_over(model, layout.tp)) return Fault::tp;
  if (layout.pp > layer_count(model)) return Fault::pp;
  if (!has_experts(model) && (layout.ep > 1 || layout.attention_dp > 1)) return Fault::no_experts;
  if (!experts_split(model, layout.stage_gpus(), layout.ep)) return Fault::ep;
  if (layout.redundant_experts > 0 && layout.ep == 1) return Fault::spare_copies;
  if (layout.overlap && layout.attention_dp == 1) return Fault::overlap;
  if (layout.decode_cp > 1 && cache_copies(model, layout.tp) % layout.decode_cp != 0)
    return Fault::decode_cp;
  if (layout.prefill_cp > 1 && has_recurrence(model)) return Fault::prefill_cp;
  return Fault::none;
}

std::string allowed(int most, const std::function<bool(int)>& works) {
  std::string list;
  for (int degree = 1; degree <= most; ++degree) {
    if (works(degree)) list += fmt::format("{}{}", list.empty() ? "" : ", ", degree);
  }
  return list.empty() ? "none for this many GPUs" : list;
}

}  // namespace

bool splits_over(const Model& model, int tp) {
  return std::ranges::all_of(model.blocks,
                             [&](const Block& block) { return block_splits(block, tp); });
}

bool has_recurrence(const Model& model) {
  return std::ranges::any_of(model.blocks, [](const Block& block) {
    return std::holds_alternative<Recurrent>(block.mixer);
  });
}

int cache_copies(const Model& model, int tp) {
  int copies = 0;
  for (const Block& block : model.blocks) {
    if (const auto* mixer = std::get_if<Attention>(&block.mixer)) {
      copies = std::gcd(copies, std::max(1, tp / mixer->kv_heads));
    } else if (std::holds_alternative<LatentAttention>(block.mixer) ||
               std::holds_alternative<CompressedAttention>(block.mixer)) {
      copies = std::gcd(copies, tp);
    }
  }
  return std::max(1, copies);
}

bool runs(const Model& model, const Layout& layout) {
  return first_fault(model, layout) == Fault::none;
}

std::optional<std::string> layout_fault(const Model& model, const Layout& layout,
                                        const std::string& flags) {
  const int ranks = layout.stage_gpus();
  switch (first_fault(model, layout)) {
    case Fault::tp:
      return fmt::format("{}tp: {} does not divide the heads and widths of {}; allowed: {}", flags,
                         layout.tp, model.name,
                         allowed(1024, [&](int tp) { return splits_over(model, tp); }));
    case Fault::pp:
      return fmt::format("{}pp: {} stages are more than the layers of {}; allowed: 1 to {}", flags,
                         layout.pp, model.name, layer_count(model));
    case Fault::no_experts:
      return fmt::format(
          "{0}{1}: {2} has no experts, so only 1 is allowed; use {0}tp to split it or {0}dp to "
          "copy it",
          flags, layout.ep > 1 ? "ep" : "attention-dp", model.name);
    case Fault::ep:
      return fmt::format(
          "{}ep: {} must divide tp x attention_dp = {}, be at most the expert count of {}, and "
          "leave a factor that divides an expert's width; allowed: {}",
          flags, layout.ep, ranks, model.name,
          allowed(ranks, [&](int ep) { return experts_split(model, ranks, ep); }));
    case Fault::spare_copies:
      return fmt::format("{0}redundant-experts: spare copies need {0}ep above 1", flags);
    case Fault::overlap:
      return fmt::format(
          "{0}overlap: there is no dispatch to hide unless {0}attention-dp is above 1", flags);
    case Fault::decode_cp:
      return fmt::format(
          "--decode-cp: {} must divide the copies of the KV cache that {} has at TP{}; allowed: {}",
          layout.decode_cp, model.name, layout.tp,
          allowed(layout.tp, [&](int cp) { return cache_copies(model, layout.tp) % cp == 0; }));
    case Fault::prefill_cp:
      return fmt::format(
          "--prefill-cp: the recurrent layers of {} read a prompt in order; allowed: 1",
          model.name);
    default:
      return std::nullopt;
  }
}

std::string describe(const Layout& layout) {
  std::string text;
  const auto add = [&](std::string_view name, int degree) {
    if (degree > 1) text += fmt::format("{}{}{}", text.empty() ? "" : " ", name, degree);
  };
  add("TP", layout.tp);
  add("ADP", layout.attention_dp);
  add("DCP", layout.decode_cp);
  add("PCP", layout.prefill_cp);
  add("EP", layout.ep);
  add("PP", layout.pp);
  add("DP", layout.dp);
  return text.empty() ? "TP1" : text;
}

}  // namespace llmsim
