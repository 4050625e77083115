#include "huggingface/family.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "base/names.hpp"
#include "base/text.hpp"
#include "yaml/fields.hpp"
#include "yaml/lookup.hpp"

namespace llmsim {
namespace {

Field table() {
  static const YamlNode document = load_lineage(Shelf::models, "_families").front();
  return {document, ""};
}

/// Whether one of the globs in a list matches `word`.
bool lists(const Field& globs, const std::string& word) {
  return std::ranges::any_of(globs.node().children, [&](const YamlNode& glob) {
    return fnmatch(glob.text.c_str(), word.c_str(), 0) == 0;
  });
}

ModuleNames read_modules(const Field& field) {
  field.expect_keys(
      {"layers", "attention", "recurrent", "feed_forward", "experts", "shared_experts"});
  ModuleNames names;
  for (const auto& [key, name] : {std::pair{"layers", &names.layers},
                                  {"attention", &names.attention},
                                  {"recurrent", &names.recurrent},
                                  {"feed_forward", &names.feed_forward},
                                  {"experts", &names.experts},
                                  {"shared_experts", &names.shared_experts}}) {
    if (const auto value = field.find(key)) *name = value->text();
  }
  return names;
}

Family read_family(const Field& row) {
  row.expect_keys({"types", "defaults", "ignores", "refusal", "warning", "gated", "norm_vectors",
                   "outer_norm_vectors", "qk_norm", "extra_positions", "sinks", "shared_gate",
                   "fused_width", "one_part_layers", "mamba_beside_attention", "block_scaled_fp8",
                   "doubled_layers", "window_doubles_kv_heads", "modules"});
  Family family;
  for (const auto& [key, flag] : {std::pair{"gated", &family.gated},
                                  {"sinks", &family.sinks},
                                  {"shared_gate", &family.shared_gate},
                                  {"fused_width", &family.fused_width},
                                  {"one_part_layers", &family.one_part_layers},
                                  {"mamba_beside_attention", &family.mamba_beside_attention},
                                  {"doubled_layers", &family.doubled_layers},
                                  {"window_doubles_kv_heads", &family.window_doubles_kv_heads},
                                  {"block_scaled_fp8", &family.block_scaled_fp8}}) {
    if (const auto field = row.find(key)) *flag = field->flag();
  }
  if (const auto field = row.find("defaults")) family.defaults = field->node();
  if (const auto field = row.find("refusal")) family.refusal = field->text();
  if (const auto field = row.find("warning")) family.warning = field->text();
  if (const auto field = row.find("norm_vectors")) family.norm_vectors = field->integer();
  if (const auto field = row.find("extra_positions")) family.extra_positions = field->integer();
  if (const auto field = row.find("modules")) family.modules = read_modules(*field);
  if (const auto field = row.find("outer_norm_vectors")) {
    family.outer_norm_vectors = field->integer();
  }
  if (const auto field = row.find("qk_norm")) {
    family.qk_norm = static_cast<QkNorm>(field->choice(qk_norm_names));
  }
  if (const auto field = row.find("ignores")) {
    for (const Field& key : field->items()) family.ignores.push_back(key.text());
  }
  return family;
}

}  // namespace

std::optional<Family> find_family(std::string_view model_type) {
  std::string type = lower_case(model_type);
  constexpr std::string_view language_part = "_text";
  if (type.ends_with(language_part)) type.resize(type.size() - language_part.size());
  for (const Field& row : table()["families"].items()) {
    if (lists(row["types"], type)) return read_family(row);
  }
  return std::nullopt;
}

const YamlNode& tower_defaults(std::string_view model_type) {
  static const YamlNode none{.kind = YamlNode::Kind::map};
  for (const Field& row : table()["towers"].items()) {
    if (lists(row["types"], lower_case(model_type))) return row["defaults"].node();
  }
  return none;
}

bool is_uncounted_module(const std::string& word) {
  return lists(table()["uncounted_modules"], word);
}

bool is_harmless(const YamlNode& entry) {
  const bool is_empty = entry.text.empty() && entry.children.empty();
  const bool is_off = entry.text == "false" || entry.text == "0";
  return is_empty || lists(table()["harmless"], entry.key) ||
         (is_off && lists(table()["harmless_when_off"], entry.key));
}

}  // namespace llmsim
