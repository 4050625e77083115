#include "specs/hf_quantisation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "specs/hf_schemes.hpp"
#include "specs/precision.hpp"

namespace llmsim {
namespace {

// Real lists take milliseconds.
constexpr std::chrono::seconds matching_time{5};

enum class Part : std::uint8_t { attention, mlp, shared_experts, experts };
constexpr auto part_names = std::to_array<std::string_view>(
    {"attention", "dense feed-forward", "shared experts'", "routed experts'"});

/// A matrix of one layer.
struct Matrix {
  Part part;
  std::string module;
  std::vector<std::string_view> spellings;  ///< Of the last part of its name.
  double values = 0;
};
using Matrices = std::vector<Matrix>;

Matrices matrices_of(std::monostate /*none*/, double /*hidden*/, const ModuleNames& /*names*/) {
  return {};
}

Matrices matrices_of(const Attention& mixer, double hidden, const ModuleNames& names) {
  const double queries = hidden * mixer.heads * mixer.head_dim;
  const double keys = hidden * mixer.kv_heads * mixer.head_dim;
  const auto matrix = [&](std::string_view own, std::string_view fused, double values) {
    return Matrix{Part::attention, names.attention, {own, fused}, values};
  };
  return {matrix("q_proj", "qkv_proj", (mixer.output_gate ? 2 : 1) * queries),
          matrix("k_proj", "qkv_proj", keys), matrix("v_proj", "qkv_proj", keys),
          matrix("o_proj", "out_proj", queries)};
}

Matrices matrices_of(const LatentAttention& mixer, double hidden, const ModuleNames& names) {
  const double heads = mixer.heads;
  const double queries = heads * (mixer.nope_dim + mixer.rope_dim);
  const auto matrix = [&](std::string_view name, double values) {
    return Matrix{Part::attention, names.attention, {name}, values};
  };
  Matrices all{matrix("kv_a_proj_with_mqa", hidden * (mixer.kv_rank + mixer.rope_dim)),
               matrix("kv_b_proj", heads * mixer.kv_rank * (mixer.nope_dim + mixer.v_dim)),
               matrix("o_proj", heads * mixer.v_dim * hidden)};
  if (mixer.q_rank) {
    all.push_back(matrix("q_a_proj", hidden * *mixer.q_rank));
    all.push_back(matrix("q_b_proj", queries * *mixer.q_rank));
  } else {
    all.push_back(matrix("q_proj", hidden * queries));
  }
  return all;
}

Matrices matrices_of(const Recurrent& mixer, double hidden, const ModuleNames& names) {
  const double values = hidden * mixer.heads * mixer.head_dim;
  const double inputs = 2 * (values + hidden * mixer.key_heads * mixer.state_dim);
  return {{Part::attention, names.recurrent, {"in_proj", "in_proj_qkvz", "in_proj_qkv"}, inputs},
          {Part::attention, names.recurrent, {"out_proj"}, values}};
}

/// The two or three matrices of a feed-forward module, with `values` in each.
void add_feed_forward(Matrices& all, Part part, const std::string& module, bool gated,
                      double values) {
  if (gated) all.push_back({part, module, {"gate_proj", "gate_up_proj", "w1"}, values});
  all.push_back({part, module, {"up_proj", "gate_up_proj", "w3"}, values});
  all.push_back({part, module, {"down_proj", "w2"}, values});
}

Matrices matrices_of(const Mlp& mlp, double hidden, const ModuleNames& names) {
  Matrices all;
  add_feed_forward(all, Part::mlp, names.feed_forward, mlp.gated, hidden * mlp.width);
  return all;
}

Matrices matrices_of(const Experts& experts, double hidden, const ModuleNames& names) {
  Matrices all;
  // The first and the last expert stand for half of them each.
  for (const int expert : {0, experts.count - 1}) {
    add_feed_forward(all, Part::experts, fmt::format("{}.experts.{}", names.feed_forward, expert),
                     experts.gated, hidden * experts.width * experts.count / 2);
  }
  if (experts.shared_width > 0) {
    add_feed_forward(all, Part::shared_experts, names.shared_experts, experts.gated,
                     hidden * experts.shared_width);
  }
  return all;
}

/// Every name by which a list may call a matrix.
std::vector<std::string> full_names(const Matrix& matrix, std::size_t layer,
                                    const Checkpoint& checkpoint) {
  std::vector<std::string> stacks{checkpoint.modules.layers};
  if (checkpoint.nested) {
    stacks.push_back("language_model." + checkpoint.modules.layers);
    stacks.emplace_back("model.language_model.layers");
  }
  std::vector<std::string> names;
  for (const std::string& stack : stacks) {
    for (const std::string_view spelling : matrix.spellings) {
      names.push_back(fmt::format("{}.{}.{}.{}", stack, layer, matrix.module, spelling));
    }
  }
  return names;
}

/// A group that names the matrix wins over one for all matrices.
Format format_of(const std::vector<std::string>& names, const Scheme& scheme,
                 ModulePatterns::Deadline deadline) {
  const auto among = [&](const ModulePatterns& patterns) {
    return std::ranges::any_of(
        names, [&](const std::string& name) { return patterns.matches(name, deadline); });
  };
  if (among(scheme.ignored)) return {};
  Format general;
  for (const QuantisedGroup& group : scheme.groups) {
    if (!group.targets) {
      general = group.format;
    } else if (among(*group.targets)) {
      return group.format;
    }
  }
  return general;
}

/// Of one part, the values that are stored in each format.
using Tally = std::map<std::string, double>;

std::array<Tally, part_names.size()> tally(const Scheme& scheme, const Checkpoint& checkpoint,
                                           double hidden) {
  const auto deadline = ModulePatterns::Deadline::clock::now() + matching_time;
  const auto list = [&](const auto& kind) { return matrices_of(kind, hidden, checkpoint.modules); };
  std::array<Tally, part_names.size()> parts;
  for (std::size_t i = 0; i < checkpoint.layers.size(); ++i) {
    const Block& layer = checkpoint.layers[i];
    for (const Matrices& half :
         {std::visit(list, layer.mixer), std::visit(list, layer.feed_forward)}) {
      for (const Matrix& matrix : half) {
        const Format format = format_of(full_names(matrix, i, checkpoint), scheme, deadline);
        parts.at(static_cast<std::size_t>(matrix.part))[to_string(format)] += matrix.values;
      }
    }
  }
  return parts;
}

/// The commonest format of a part that the model has.
Format commonest(const Tally& formats, std::string_view part, std::vector<std::string>& warnings) {
  const std::string& name =
      std::ranges::max_element(formats, {}, &Tally::value_type::second)->first;
  if (formats.size() > 1) {
    double total = 0;
    for (const auto& [format, values] : formats) total += values;
    std::vector<std::string> shares;
    for (const auto& [format, values] : formats) {
      shares.push_back(fmt::format("{:.3g}% {}", 100 * values / total, format));
    }
    warnings.push_back(fmt::format("the {} weights are {}; all are counted as {}", part,
                                   fmt::join(shares, " and "), name));
  }
  return parse_format(name);
}

bool targets_head(const Scheme& scheme) {
  const auto deadline = ModulePatterns::Deadline::clock::now() + matching_time;
  return !scheme.ignored.matches("lm_head", deadline) &&
         std::ranges::any_of(scheme.groups, [&](const QuantisedGroup& group) {
           return group.targets && (group.targets->matches("lm_head", deadline) ||
                                    group.targets->matches("Embedding", deadline));
         });
}

}  // namespace

void apply_quantisation(Model& model, const Field& config, const Checkpoint& checkpoint) {
  const Scheme scheme = read_scheme(config);
  std::vector<std::string> warnings = scheme.warnings;
  const auto parts = tally(scheme, checkpoint, model.hidden);
  Precision& precision = model.checkpoint;
  const std::array formats{&precision.attention, &precision.mlp, &precision.shared_experts,
                           &precision.experts};
  bool any_quantised = false;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    // A part that the model lacks follows attention.
    Format& format = *formats.at(i);
    format = parts.at(i).empty() ? precision.attention
                                 : commonest(parts.at(i), part_names.at(i), warnings);
    any_quantised = any_quantised || format != Format{};
    if (format.encoding == Encoding::fp8_block) model.block_scaled_fp8 = true;
    const bool computes_wide = format.encoding == Encoding::bf16 || has_groups(format.encoding);
    if (scheme.weights_only && !computes_wide) precision.math = Arithmetic::bf16;
  }
  precision.kv_cache = scheme.kv_cache;
  model.narrow_attention = !parts.back().empty() && value_size(precision.attention) < 1 * byte;
  if (targets_head(scheme)) warnings.emplace_back("the embeddings and the head count as 16-bit");
  if (!any_quantised && !scheme.groups.empty() && warnings.empty()) {
    warnings.emplace_back("names no matrix of the language model, so all count as 16-bit");
  }
  for (const std::string& warning : warnings) model.warnings.push_back("quantisation: " + warning);
}

}  // namespace llmsim
