#include "huggingface/layers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <string>
#include <utility>
#include <variant>

#include "base/text.hpp"
#include "huggingface/attention.hpp"
#include "huggingface/parts.hpp"

namespace llmsim {
namespace {

constexpr int max_mtp_layers = 64;

/// What a config calls a layer. The last two have no mixer.
enum class Kind : std::uint8_t {
  full,
  sparse,
  sliding,
  chunked,
  compressed,
  compressed_sparse,
  recurrent,
  mlp,
  experts
};
using Kinds = std::vector<Kind>;

Kind kind_named(std::string_view name, const Field& field) {
  using enum Kind;
  static constexpr auto names = std::to_array<std::pair<std::string_view, Kind>>({
      // clang-format off
      {"full_attention", full}, {"attention", full}, {"global", full}, {"*", full}, {"G", full},
      {"1", full}, {"hybrid", full},
      {"deepseek_sparse_attention", sparse}, {"indexed_attention", sparse}, {"minimax_m3_sparse", sparse},
      {"heavily_compressed_attention", compressed}, {"compressed_sparse_attention", compressed_sparse},
      {"sliding_attention", sliding}, {"local", sliding}, {"L", sliding},
      {"chunked_attention", chunked},
      {"linear_attention", recurrent}, {"mamba", recurrent}, {"M", recurrent}, {"0", recurrent},
      {"mlp", mlp}, {"-", mlp}, {"moe", experts}, {"E", experts},
      // clang-format on
  });
  for (const auto& [known, kind] : names) {
    if (known == name) return kind;
  }
  field.refuse(fmt::format(
      "{} layers are not modelled; allowed: full_attention, sliding_attention, chunked_attention, "
      "indexed_attention, heavily_compressed_attention, compressed_sparse_attention, "
      "linear_attention, mamba, mlp and moe",
      in_quotes(name)));
}

/// From a list of names, or from a string with a letter for each layer.
Kinds kinds_in(const Field& field) {
  Kinds kinds;
  if (field.node().kind == YamlNode::Kind::list) {
    for (const Field& item : field.items()) kinds.push_back(kind_named(item.text(), item));
  } else {
    for (const char& letter : field.text()) kinds.push_back(kind_named({&letter, 1}, field));
  }
  if (kinds.empty()) field.refuse("is empty; it names the kind of each layer");
  return kinds;
}

/// Drops the entries of multi-token prediction layers, which some lists have at their end.
template <typename Entry>
std::vector<Entry> of_the_layers(std::vector<Entry> entries, const Field& field, ConfigKeys& keys,
                                 std::size_t depth) {
  const auto spare = static_cast<std::size_t>(read_mtp_layers(keys));
  if (entries.size() < depth || entries.size() > depth + spare)
    field.refuse(fmt::format("describes {} layers, but the model has {}", entries.size(), depth));
  entries.resize(depth);
  return entries;
}

/// For each layer, whether a list of layer numbers has it. A text may list them between commas.
std::vector<bool> listed(const Field& list, std::size_t depth, int first_number = 0) {
  YamlNode numbers = list.node();
  if (numbers.kind == YamlNode::Kind::scalar) {
    for (const auto part : std::views::split(list.node().text, ',')) {
      numbers.children.push_back({.kind = YamlNode::Kind::scalar,
                                  .text = std::string(part.begin(), part.end()),
                                  .origin = numbers.origin});
    }
    numbers.kind = YamlNode::Kind::list;
  }
  std::vector<bool> members(depth);
  for (const Field& item : Field(numbers, numbers.key).items()) {
    const auto layer =
        static_cast<std::size_t>(item.integer(first_number, max_config_layers) - first_number);
    if (layer < depth) members[layer] = true;
  }
  return members;
}

/// For each layer, whether it closes a period.
std::vector<bool> every(int period, std::size_t depth) {
  std::vector<bool> members(depth);
  for (std::size_t i = 0; i < depth; ++i) members[i] = (static_cast<int>(i) + 1) % period == 0;
  return members;
}

/// For each layer, whether its entry in a list is one of `on`, and not `off`.
std::vector<bool> switches(const Field& list, ConfigKeys& keys, std::size_t depth,
                           std::string_view off = "0", Aliases on = {"1"}) {
  std::vector<bool> members;
  for (const Field& item : list.items()) {
    members.push_back(item.text() != off);
    if (members.back() && std::ranges::count(on, item.text()) == 0)
      keys.reject(list.node().key, item.text());
  }
  return of_the_layers(members, list, keys, depth);
}

Kinds either(const std::vector<bool>& members, Kind member, Kind other) {
  Kinds kinds;
  for (const bool is_member : members) kinds.push_back(is_member ? member : other);
  return kinds;
}

std::optional<int> read_window(ConfigKeys& keys) {
  const int window =
      keys.integer({"sliding_window", "sliding_window_size", "window_size"}, -1, max_config_tokens)
          .value_or(0);
  return keys.flag({"use_sliding_window"}, true) && window > 0 ? std::optional(window)
                                                               : std::nullopt;
}

Kinds window_kinds(ConfigKeys& keys, std::size_t depth) {
  const auto pattern = keys.find(
      {"sliding_window_pattern", "_sliding_window_pattern", "global_attn_every_n_layers"});
  const auto full_layers = keys.integer({"max_window_layers"}, 0, max_config_layers);
  Kinds kinds(depth, read_window(keys) ? Kind::sliding : Kind::full);
  if (kinds.front() == Kind::full) return kinds;
  if (pattern && pattern->text().find_first_of("LG") == std::string::npos) {
    return either(every(pattern->integer(1, max_config_layers), depth), Kind::full, Kind::sliding);
  }
  const Kinds period = pattern ? kinds_in(*pattern) : Kinds{Kind::sliding};
  for (std::size_t i = 0; i < depth; ++i) {
    kinds[i] = std::cmp_less(i, full_layers.value_or(0)) ? Kind::full : period[i % period.size()];
  }
  return kinds;
}

/// The kinds that a config gives by a rule, instead of one by one.
Kinds implied_kinds(ConfigKeys& keys, std::size_t depth) {
  Kinds windowed = window_kinds(keys, depth);
  const auto rotated = keys.find({"no_rope_layers"});  // Despite the name, 1 marks a rotary layer.
  const auto unrotated =
      keys.integer({"nope_layer_interval", "no_rope_layer_interval"}, 1, max_config_layers);
  if (const auto pattern = keys.find({"hybrid_layer_pattern"})) {
    keys.skip({"attention_chunk_size"});  // Beside this pattern, it only repeats the window.
    return either(switches(*pattern, keys, depth), Kind::sliding, Kind::full);
  }
  if (const auto period = keys.integer({"full_attention_interval"}, 1, max_config_layers)) {
    return either(every(*period, depth), Kind::full, Kind::recurrent);
  }
  if (const auto layers = keys.find({"attn_layer_indices"})) {
    return either(listed(*layers, depth), Kind::full, Kind::recurrent);
  }
  if (const auto delta = keys.find({"linear_attn_config"})) {
    return either(listed((*delta)["kda_layers"], depth, 1), Kind::recurrent, Kind::full);
  }
  if (keys.find({"mamba_n_heads"}) && !keys.family().mamba_beside_attention) {
    return Kinds(depth, Kind::recurrent);
  }
  if (!keys.find({"attention_chunk_size"})) return windowed;
  if (rotated && !rotated->items().empty()) {
    return either(switches(*rotated, keys, depth), Kind::chunked, Kind::full);
  }
  return unrotated ? either(every(*unrotated, depth), Kind::full, Kind::chunked)
                   : Kinds(depth, Kind::chunked);
}

Kinds read_kinds(ConfigKeys& keys) {
  const Aliases depths = {"num_hidden_layers", "n_layer", "n_layers", "num_layers"};
  const auto named = keys.find({"hybrid_override_pattern", "layers_block_type", "layer_types",
                                "attention_layers", "attn_type_list"});
  const bool counts_itself = named && named->node().key == "layers_block_type";
  const std::size_t depth =
      counts_itself && !keys.find(depths)
          ? std::min<std::size_t>(kinds_in(*named).size(), max_config_layers)
          : static_cast<std::size_t>(keys.size(depths, "layer count", max_config_layers));
  Kinds implied = implied_kinds(keys, depth);
  if (!named) return implied;
  Kinds kinds = kinds_in(*named);
  if (kinds.size() == 1) kinds.resize(depth, Kind{kinds.front()});
  return of_the_layers(kinds, *named, keys, depth);
}

/// The tokens that a layer pools into one vector; 0 if it pools none.
int compression_ratio(ConfigKeys& keys, Kind kind, std::size_t layer, std::size_t depth) {
  const auto rates = keys.find({"compress_rates"});
  const auto legacy =
      keys.find({kind == Kind::compressed ? "compress_rate_hca" : "compress_rate_csa"});
  if (const auto ratios = keys.find({"compress_ratios"})) {
    const std::vector<Field> items = ratios->items();  // Prediction layers may follow.
    if (items.size() < depth)
      ratios->refuse(fmt::format("describes {} layers, but the model has {}", items.size(), depth));
    return items[layer].integer(0, max_config_head_width);
  }
  if (kind != Kind::compressed && kind != Kind::compressed_sparse) return 0;
  const char* const name =
      kind == Kind::compressed ? "heavily_compressed_attention" : "compressed_sparse_attention";
  const Field rate =
      legacy ? *legacy : (rates ? *rates : keys.require({"compress_rates"}, "ratios"))[name];
  return rate.integer(1, max_config_head_width);
}

/// For each layer of a model with experts, whether it has them.
std::vector<bool> expert_layers(ConfigKeys& keys, std::size_t depth) {
  const int first = keys.integer({"first_k_dense_replace", "num_dense_layers",
                                  "moe_layer_start_index", "moe_layer_num_skipped"},
                                 0, max_config_layers)
                        .value_or(0);
  const int last = keys.integer({"moe_layer_end_index"}, -1, max_config_layers).value_or(-1);
  const int step =
      keys.integer({"decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_interval"}, 1,
                   max_config_layers)
          .value_or(1);
  const auto frequency = keys.find({"moe_layer_freq"});
  const auto dense_list = keys.find({"mlp_only_layers"});
  const auto sparse_list = keys.find({"moe_layers", "moe_layers_enum"});
  if (const auto types = keys.find({"mlp_layer_types"}))
    return switches(*types, keys, depth, "dense", {"sparse", "moe", "hash_moe"});
  if (sparse_list) return listed(*sparse_list, depth);
  if (frequency && frequency->node().kind == YamlNode::Kind::list) {
    return switches(*frequency, keys, depth);
  }
  // A frequency counts from the first layer, and a step from the end of its period.
  const int period = frequency ? frequency->integer(1, max_config_layers) : 1;
  const std::vector<bool> dense =
      dense_list ? listed(*dense_list, depth) : std::vector<bool>(depth);
  std::vector<bool> sparse = every(step, depth);
  for (std::size_t i = 0; i < depth; ++i) {
    const int layer = static_cast<int>(i);
    const bool in_range = layer >= first && (last < 0 || layer <= last);
    sparse[i] = sparse[i] && in_range && layer % period == 0 && !dense[i];
  }
  return sparse;
}

Mixer read_mixer(ConfigKeys& keys, const Kinds& kinds, std::size_t layer, int hidden) {
  const Kind kind = kinds[layer];
  if (kind == Kind::mlp || kind == Kind::experts) return {};
  if (kind == Kind::recurrent) return read_recurrent(keys, hidden);
  const AttentionPlace place{.layer = layer,
                             .depth = kinds.size(),
                             .local = kind == Kind::sliding || kind == Kind::chunked,
                             .sparse = kind == Kind::sparse || kind == Kind::compressed_sparse,
                             .ratio = compression_ratio(keys, kind, layer, kinds.size())};
  Mixer mixer = read_attention(keys, hidden, place);
  auto* const attention = std::get_if<Attention>(&mixer);
  if (kind == Kind::chunked && attention != nullptr) {
    attention->window = keys.size({"attention_chunk_size"}, "chunk length", max_config_tokens);
    attention->chunked = true;
  } else if (place.local) {
    if (keys.flag({"use_sliding_window"}, true)) {
      keys.require({"sliding_window", "sliding_window_size", "window_size"},
                   "window for its sliding layers");
    }
    if (attention != nullptr) attention->window = read_window(keys);
    if (auto* const latent = std::get_if<LatentAttention>(&mixer))
      latent->window = read_window(keys);
  }
  return mixer;
}

/// The keys that `per_layer_config` gives this layer alone.
std::optional<Field> own_keys(ConfigKeys& keys, std::size_t layer) {
  const auto all = keys.find({"per_layer_config"});
  if (!all) return std::nullopt;
  if (all->node().kind != YamlNode::Kind::map)
    all->refuse("must map layer numbers to their own keys");
  for (const YamlNode& entry : all->node().children) {
    const YamlNode number{
        .kind = YamlNode::Kind::scalar, .text = entry.key, .origin = entry.origin};
    if (std::cmp_equal(Field(number, "per_layer_config").integer(), layer))
      return all->find(entry.key);
  }
  return std::nullopt;
}

/// A layer without its mixer and its feed-forward part.
Block read_frame(ConfigKeys& keys) {
  Block block{.norm_vectors = keys.family().norm_vectors};
  block.parallel = keys.flag({"parallel_attn", "use_parallel_residual", "use_parallel_block"});
  // Falcon's halves share one norm when they are parallel, except in its newer layout.
  const int norms = keys.integer({"num_ln_in_parallel_attn"}, 1, 2)
                        .value_or(keys.flag({"new_decoder_architecture"}) ? 2 : 1);
  if (norms == 1 && keys.flag({"parallel_attn"})) block.norm_vectors /= 2;
  return block;
}

/// `sparse` says whether a layer with both halves has experts, if the model has any.
Block read_layer(ConfigKeys& keys, const Kinds& kinds, std::size_t index, bool sparse, int hidden) {
  Block layer = read_frame(keys);
  layer.mixer = read_mixer(keys, kinds, index, hidden);
  const std::optional<Experts> experts = read_experts(keys);
  const bool one_part = keys.family().one_part_layers || keys.find({"hybrid_override_pattern"});
  const bool mixes = !std::holds_alternative<std::monostate>(layer.mixer);
  if (one_part || !mixes) layer = {.mixer = layer.mixer, .norm_vectors = 1};
  if (one_part && mixes) return layer;
  if (kinds[index] == Kind::experts && !experts)
    keys.require({"n_routed_experts"}, "expert count").refuse("must be 2 or more");
  if (experts && (mixes ? sparse : kinds[index] == Kind::experts)) {
    layer.feed_forward = *experts;
    if (experts->scaled_router) layer.norm_vectors += 3;  // Gemma 4 norms both branches apart.
    return layer;
  }
  Mlp mlp = read_mlp(keys, hidden);
  if (keys.flag({"use_double_wide_mlp"}) && shares_cache(keys, index, kinds.size())) mlp.width *= 2;
  layer.feed_forward = mlp;
  return layer;
}

}  // namespace

int read_mtp_layers(ConfigKeys& keys) {
  return keys
      .integer({"num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_modules",
                "num_mtp_layers"},
               0, max_mtp_layers)
      .value_or(0);
}

std::vector<Block> read_layers(ConfigKeys& keys, int hidden) {
  const Kinds kinds = read_kinds(keys);
  const std::vector<bool> sparse = expert_layers(keys, kinds.size());
  std::vector<Block> layers;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    if (keys.family().mamba_beside_attention) {
      layers.push_back({.mixer = read_recurrent(keys, hidden), .norm_vectors = 0});
    }
    layers.push_back(keys.within(own_keys(keys, i),
                                 [&] { return read_layer(keys, kinds, i, sparse[i], hidden); }));
    if (!keys.family().doubled_layers) continue;
    // The first dense layer reads what the experts read, as a shared expert does.
    const Mlp dense = read_mlp(keys, hidden);
    if (auto* const experts = std::get_if<Experts>(&layers.back().feed_forward))
      experts->shared_width += dense.width;
    layers.push_back({.mixer = layers.back().mixer, .feed_forward = dense});
  }
  return layers;
}

std::vector<Block> merge_layers(const std::vector<Block>& layers) {
  const auto rest = std::ranges::find_if_not(
      layers, [](const Block& layer) { return std::holds_alternative<Mlp>(layer.feed_forward); });
  const bool experts_follow =
      rest != layers.end() && std::holds_alternative<Experts>(rest->feed_forward);
  std::vector<Block> blocks;
  for (const Block& layer : layers) {
    if (std::ranges::find(blocks, layer) == blocks.end()) blocks.push_back(layer);
  }
  for (Block& block : blocks) {
    const bool leading = experts_follow && std::find(rest, layers.end(), block) == layers.end();
    block.count = static_cast<int>(std::ranges::count(layers, block));
    block.leading = leading;
  }
  return blocks;
}

}  // namespace llmsim
