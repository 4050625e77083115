#include "huggingface/schemes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "huggingface/keys.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

constexpr int nvfp4_group = 16;
constexpr int mx_group = 32;

/// A text that may be absent, in lower case.
std::string word_at(const Field& map, std::string_view key) {
  const auto field = map.find(key);
  return field ? lower_case(field->text()) : "";
}

/// 0 is one scale a channel, which files write as -1 or null.
int group_size(const std::optional<Field>& field) {
  return field ? std::max(0, field->integer(-1, max_config_width)) : 0;
}

/// The entries of a map.
std::vector<Field> entries(const std::optional<Field>& map) {
  std::vector<Field> fields;
  if (!map) return fields;
  for (const YamlNode& child : map->node().children) {
    if (child.kind != YamlNode::Kind::null) fields.emplace_back(child, one_line(child.key));
  }
  return fields;
}

Format unmodelled(ConfigKeys& keys, std::string_view key, std::string_view value) {
  keys.reject(key, value);
  return {};
}

Format integer_format(ConfigKeys& keys, int bits, int group) {
  if (bits == 4) return {Encoding::int4, group};
  if (bits == 3) return {Encoding::int3, group};
  if (bits == 2) return {Encoding::int2, group};
  if (bits != 8) return bits == 16 ? Format{} : unmodelled(keys, "bits", std::to_string(bits));
  if (group > 0) keys.warn("group_size: the scales of 8-bit integers are not counted");
  return {Encoding::int8};
}

/// `block` is the tile that shares a scale, where there is one.
Format float_format(ConfigKeys& keys, int bits, int group, const std::optional<Field>& block) {
  if (bits == 4) return {group == nvfp4_group ? Encoding::nvfp4 : Encoding::mxfp4};
  if (bits == 6) return {Encoding::fp6};
  if (bits != 8) return bits == 16 ? Format{} : unmodelled(keys, "bits", std::to_string(bits));
  if (!block && group == 0) return {Encoding::fp8};
  std::string tile = block ? "" : fmt::format("1x{}", group);
  if (block && block->node().kind == YamlNode::Kind::scalar) tile = block->text();
  if (block && tile.empty()) {
    for (const Field& side : block->items()) tile += (tile.empty() ? "" : "x") + side.text();
  }
  if (tile == fmt::format("1x{}", mx_group)) return {Encoding::mxfp8};
  if (tile != "128x128") {
    keys.warn(fmt::format("FP8 scales for blocks of {} count as for 128x128", in_quotes(tile)));
  }
  return {Encoding::fp8_block};
}

ModulePatterns only(std::string_view pattern, std::string_view key, const Field& origin) {
  ModulePatterns patterns;
  patterns.add(pattern, key, origin);
  return patterns;
}

void read_fp8(ConfigKeys& keys, Scheme& scheme) {
  scheme.groups.push_back({float_format(keys, 8, 0, keys.find({"weight_block_size"})), {}});
}

/// GPTQ, AWQ and their kin.
void read_integers(ConfigKeys& keys, Scheme& scheme) {
  const int bits = keys.size({"bits", "w_bit"}, "number of bits", 16);
  const auto stated = keys.find({"group_size", "q_group_size"});
  const int group = stated ? group_size(stated) : Format{}.group;
  QuantisedGroup all{integer_format(keys, bits, group), {}};
  if (const auto targets = keys.find({"modules_in_block_to_quantize"})) {
    all.targets.emplace().add_all(*targets, "modules_in_block_to_quantize");
  }
  // Each key is a regular expression: after `-:` to skip modules, else to change their bits.
  for (const Field& rule : entries(keys.find({"dynamic"}))) {
    const std::string& key = rule.node().key;
    const std::string pattern = "re:" + key.substr(key.find(':') == 1 ? 2 : 0);
    if (key.starts_with("-:")) {
      scheme.ignored.add(pattern, "dynamic", rule);
      continue;
    }
    const auto own_bits = rule.find("bits");
    const auto own_group = rule.find("group_size");
    scheme.groups.push_back({integer_format(keys, own_bits ? own_bits->integer(1, 16) : bits,
                                            own_group ? group_size(own_group) : group),
                             only(pattern, "dynamic", rule)});
  }
  scheme.groups.push_back(std::move(all));
  scheme.weights_only = true;
}

void read_bitsandbytes(ConfigKeys& keys, Scheme& scheme) {
  const bool four_bits = keys.flag({"load_in_4bit", "_load_in_4bit"});
  const bool eight_bits = keys.flag({"load_in_8bit", "_load_in_8bit"});
  // 64 values share a 32-bit scale, or an 8-bit one when the scales are quantised too. That is as
  // large as a 16-bit scale for 32 values, or for 128 (Dettmers et al., QLoRA).
  const int group = keys.flag({"bnb_4bit_use_double_quant"}) ? 128 : 32;
  if (four_bits || eight_bits) {
    scheme.groups.push_back(
        {four_bits ? Format{Encoding::int4, group} : Format{Encoding::int8}, {}});
  }
}

void read_compressed_tensors(ConfigKeys& keys, Scheme& scheme) {
  scheme.weights_only = true;
  keys.require({"config_groups"}, "groups of quantised modules");
  for (const Field& group : entries(keys.find({"config_groups"}))) {
    const auto weights = group.find("weights");
    if (!weights) continue;
    const int bits = (*weights)["num_bits"].integer(1, 16);
    const int size = group_size(weights->find("group_size"));
    const bool is_float = word_at(*weights, "type") == "float";
    QuantisedGroup& added = scheme.groups.emplace_back();
    added.format = is_float ? float_format(keys, bits, size, weights->find("block_structure"))
                            : integer_format(keys, bits, size);
    const auto targets = group.find("targets");
    if (targets && std::ranges::count(targets->node().children, "Linear", &YamlNode::text) == 0) {
      added.targets.emplace().add_all(*targets, "targets");
    }
    if (group.find("input_activations")) {
      scheme.weights_only = false;
      if (!is_float && bits < 8) keys.warn("input_activations: counted as 16-bit");
    }
  }
}

Format modelopt_format(ConfigKeys& keys, const std::string& algorithm, int group) {
  const auto has = [&](std::string_view part) { return algorithm.find(part) != std::string::npos; };
  if (has("w4a8")) {
    keys.warn(
        fmt::format("quant_algo {}: the 8-bit activations are not modelled", in_quotes(algorithm)));
  }
  if (has("nvfp4")) return {Encoding::nvfp4};
  if (has("mxfp4")) return {Encoding::mxfp4};
  if (has("mxfp8")) return {Encoding::mxfp8};
  if (has("fp8_pb") || has("fp8_block")) return {Encoding::fp8_block};
  if (algorithm.starts_with("fp8")) return {Encoding::fp8};
  if (has("w4a") || has("int4")) return {Encoding::int4, group > 0 ? group : Format{}.group};
  if (has("w8a") || has("int8")) return {Encoding::int8};
  return unmodelled(keys, "quant_algo", algorithm);
}

void read_modelopt(ConfigKeys& keys, Scheme& scheme) {
  const std::string algorithm = keys.word({"quant_algo"});
  const int group = group_size(keys.find({"group_size"}));
  const std::vector<Field> modules = entries(keys.find({"quantized_layers"}));
  if (algorithm.empty() && keys.find({"config_groups"})) {
    read_compressed_tensors(keys, scheme);
    return;
  }
  keys.skip({"config_groups"});  // They restate the algorithm.
  if (const std::string routed = keys.word({"moe_quant_algo"});
      !routed.empty() && modules.empty()) {
    scheme.groups.push_back({.format = modelopt_format(keys, routed, group), .experts_only = true});
  } else if (!algorithm.empty() && modules.empty()) {
    scheme.groups.push_back({modelopt_format(keys, algorithm, group), {}});
    scheme.weights_only = algorithm.find("a16") != std::string::npos;
  }
  std::map<std::string, ModulePatterns> by_format;
  std::size_t wide = 0;
  for (const Field& module : modules) {
    const std::string own = word_at(module, "quant_algo");
    const Format format = modelopt_format(keys, own, group_size(module.find("group_size")));
    by_format[to_string(format)].add(module.node().key, "quantized_layers", module);
    if (own.find("a16") != std::string::npos) ++wide;
  }
  if (wide > 0 && wide == modules.size()) scheme.weights_only = true;
  if (wide > 0 && wide < modules.size())
    keys.warn("some layers keep 16-bit activations, but are timed in their weights' format");
  for (auto& [format, targets] : by_format) {
    scheme.groups.push_back({parse_format(format), std::move(targets)});
  }
}

Format quark_format(ConfigKeys& keys, const Field& settings) {
  const auto stages = settings.find("weight");
  if (!stages) return {};
  // In a list, the later stages quantise the scales or the result of the first.
  const bool staged = stages->node().kind == YamlNode::Kind::list && !stages->items().empty();
  if (staged) keys.warn("weight: only the first stage of its quantisation is counted");
  const Field weight = staged ? stages->items().front() : *stages;
  const std::string type = word_at(weight, "dtype");
  const int group = group_size(weight.find("group_size"));
  for (const int bits : {2, 3, 4, 6, 8}) {
    if (type.starts_with(fmt::format("fp{}", bits))) {
      return float_format(keys, bits, group, weight.find("block_size"));
    }
    if (type.ends_with(fmt::format("int{}", bits))) return integer_format(keys, bits, group);
  }
  return unmodelled(keys, "dtype", type);
}

void read_quark(ConfigKeys& keys, Scheme& scheme, Format& kv_cache) {
  for (const Field& rule : entries(keys.find({"layer_quant_config"}))) {
    scheme.groups.push_back(
        {quark_format(keys, rule), only(rule.node().key, "layer_quant_config", rule)});
    // Quark stores the cache in the format of the key projection's outputs.
    const auto outputs = rule.find("output_tensors");
    if (outputs && rule.node().key.ends_with("k_proj") &&
        word_at(*outputs, "dtype").starts_with("fp8")) {
      kv_cache = {Encoding::fp8};
    }
  }
  keys.skip({"kv_cache_quant_config"});  // It restates those rules.
  const Field all = keys.require({"global_quant_config"}, "format for its weights");
  scheme.groups.push_back({quark_format(keys, all), {}});
  scheme.weights_only = !all.find("input_tensors");
}

void read_kv_cache(ConfigKeys& keys, Format& kv_cache) {
  const auto field = keys.find({"kv_cache_quant_algo", "kv_cache_scheme"});
  if (!field) return;
  std::string name = lower_case(field->node().text);
  if (field->node().kind == YamlNode::Kind::map) {
    name = (word_at(*field, "type") == "int" ? "int" : "fp") + word_at(*field, "num_bits");
  }
  if (name == "fp8" || name == "int8" || name == "fp4" || name == "nvfp4") {
    kv_cache = parse_format(name);
  } else if (name != "none") {
    keys.reject(field->node().key, name);
  }
}

bool is_fp8(const std::string& method) { return method == "fp8" || method == "fbgemm_fp8"; }

/// Returns false for a method that is not known.
bool read_method(const std::string& method, const Field& field, ConfigKeys& keys, Scheme& scheme,
                 Format& kv_cache) {
  if (is_fp8(method)) {
    read_fp8(keys, scheme);
  } else if (method.starts_with("gptq") || method.starts_with("awq") || method == "auto-round") {
    read_integers(keys, scheme);
  } else if (method == "mxfp4") {
    scheme.groups.push_back({.format = {Encoding::mxfp4}, .experts_only = true});
  } else if (method == "mxfp8") {
    keys.skip({"weight_block_size"});
    scheme.groups.push_back({{Encoding::mxfp8}, {}});
  } else if (method == "compressed-tensors" || method == "compressed_tensors") {
    read_compressed_tensors(keys, scheme);
  } else if (method == "quark") {
    read_quark(keys, scheme, kv_cache);
  } else if (method == "bitsandbytes" || field.find("load_in_4bit") || field.find("load_in_8bit")) {
    read_bitsandbytes(keys, scheme);
  } else if (method.starts_with("modelopt") || field.node().find("quant_algo") != nullptr) {
    read_modelopt(keys, scheme);
  } else {
    return false;
  }
  return true;
}

void read_ignored(ConfigKeys& keys, Aliases lists, Scheme& scheme) {
  for (const std::string_view key : lists) {
    if (const auto list = keys.find({key})) scheme.ignored.add_all(*list, key);
  }
}

/// Adds the schemes of one config: one, or ModelOpt's and the FP8 one beneath it.
void add_schemes(const Field& field, Quantisation& all) {
  const Family no_defaults;
  ConfigKeys keys(field, no_defaults);
  const std::string method = keys.word({"quant_method"});
  const Aliases of_modelopt = {"ignore", "exclude_modules"};
  const bool converted = is_fp8(method) && keys.find({"quantized_layers", "moe_quant_algo"});
  if (converted) {
    read_modelopt(keys, all.schemes.emplace_back());
    read_ignored(keys, of_modelopt, all.schemes.back());
  }
  Scheme& scheme = all.schemes.emplace_back();
  if (!read_method(method, field, keys, scheme, all.kv_cache)) {
    if (!field.node().children.empty()) all.unread.push_back({"quant_method", method});
    return;
  }
  if (!converted) read_ignored(keys, of_modelopt, scheme);
  read_ignored(keys,
               {"ignored_layers", "modules_to_not_convert", "exclude", "llm_int8_skip_modules"},
               scheme);
  read_kv_cache(keys, all.kv_cache);
  keys.skip({"expert_dtype"});
  std::ranges::copy(keys.warnings(), std::back_inserter(all.warnings));
  std::ranges::copy(keys.unread(), std::back_inserter(all.unread));
}

/// The experts' own format holds where the last scheme names no other for them.
void add_expert_format(const Field& dtype, Quantisation& all) {
  if (all.schemes.empty()) all.schemes.emplace_back();
  std::vector<QuantisedGroup>& groups = all.schemes.back().groups;
  const std::string name = lower_case(dtype.text());
  const bool in_fp8 = std::ranges::any_of(groups, [](const QuantisedGroup& group) {
    return !group.targets &&
           (group.format.encoding == Encoding::fp8 || group.format.encoding == Encoding::fp8_block);
  });
  // A checkpoint that was converted whole keeps this key from the one that it was made from.
  if (!in_fp8 &&
      std::ranges::any_of(groups, [](const QuantisedGroup& group) { return !group.targets; }))
    return;
  if (name == "fp8" && in_fp8) return;
  try {
    groups.push_back(
        {.format = parse_format(name == "fp4" ? "mxfp4" : name), .experts_only = true});
  } catch (const InputError&) {
    all.unread.push_back({"expert_dtype", name});
  }
}

}  // namespace

Quantisation read_quantisation(const std::optional<Field>& stated,
                               const std::optional<Field>& expert_dtype,
                               const std::optional<Field>& beside) {
  Quantisation all;
  if (beside) add_schemes(*beside, all);
  // Beside ModelOpt's file, the config either restates it or describes the FP8 checkpoint beneath.
  if (stated && (!beside || is_fp8(word_at(*stated, "quant_method")))) add_schemes(*stated, all);
  if (const auto dtype = expert_dtype ? expert_dtype
                         : stated     ? stated->find("expert_dtype")
                                      : std::nullopt)
    add_expert_format(*dtype, all);
  return all;
}

}  // namespace llmsim
