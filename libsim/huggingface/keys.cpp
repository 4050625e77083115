#include "huggingface/keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace llmsim {

ConfigKeys::ConfigKeys(const Field& map, const Family& family)
    : maps_{map}, family_(&family), understood_(family.ignores.begin(), family.ignores.end()) {}

void ConfigKeys::include(std::string_view key) {
  if (const auto map = find({key})) maps_.push_back(*map);
}

std::optional<Field> ConfigKeys::find(Aliases keys) {
  skip(keys);
  bool cancelled = false;
  for (const Field& map : maps_) {
    for (const std::string_view key : keys) {
      if (std::ranges::find(family_->ignores, key) != family_->ignores.end()) continue;
      if (auto field = map.find(key)) return field;
      cancelled = cancelled || map.node().find(key) != nullptr;
    }
  }
  for (const std::string_view key : keys) {
    const YamlNode* const implied = family_->defaults.find(key);
    if (implied != nullptr && !cancelled) return Field(*implied, std::string(key));
  }
  return std::nullopt;
}

Field ConfigKeys::require(Aliases keys, std::string_view meaning) {
  if (const auto field = find(keys)) return *field;
  maps_.front().refuse(fmt::format("has no {}; add {}", meaning, *keys.begin()));
}

std::optional<int> ConfigKeys::integer(Aliases keys, int low, int high) {
  const auto field = find(keys);
  return field ? std::optional(uniform_integer(*field, low, high)) : std::nullopt;
}

int ConfigKeys::size(Aliases keys, std::string_view meaning, int high) {
  return uniform_integer(require(keys, meaning), 1, high);
}

bool ConfigKeys::flag(Aliases keys, bool fallback) {
  const auto field = find(keys);
  return field ? field->flag() : fallback;
}

std::string ConfigKeys::word(Aliases keys) {
  const auto field = find(keys);
  return field ? lower_case(field->text()) : "";
}

void ConfigKeys::skip(Aliases keys) {
  for (const std::string_view key : keys) understood_.emplace(key);
}

void ConfigKeys::accept(Aliases keys, std::string_view expected) {
  for (const std::string_view key : keys) {
    for (const Field& map : maps_) {
      const YamlNode* const entry = map.node().find(key);
      if (entry != nullptr && entry->text == expected) understood_.emplace(key);
    }
  }
}

void ConfigKeys::warn(std::string_view message) {
  if (std::ranges::find(warnings_, message) == warnings_.end()) warnings_.emplace_back(message);
}

void ConfigKeys::reject(std::string_view key, std::string_view value) {
  const UnreadKey entry{std::string(key), std::string(value)};
  if (std::ranges::find(rejected_, entry) == rejected_.end()) rejected_.push_back(entry);
}

std::vector<UnreadKey> ConfigKeys::unread(const std::vector<Field>& around) const {
  std::vector<UnreadKey> all = rejected_;
  for (const auto* const maps : {&maps_, &visited_, &around}) {
    for (const Field& map : *maps) {
      for (const YamlNode& entry : map.node().children) {
        if (!understood_.contains(entry.key) && !is_harmless(entry)) all.push_back({entry.key, ""});
      }
    }
  }
  return all;
}

int uniform_integer(const Field& field, int low, int high) {
  if (field.node().kind != YamlNode::Kind::list || field.node().children.empty()) {
    return field.integer(low, high);
  }
  const std::vector<Field> items = field.items();
  const int value = items.front().integer(low, high);
  if (std::ranges::any_of(items, [&](const Field& item) { return item.integer() != value; })) {
    field.refuse("differs from layer to layer; describe such a model in a YAML file");
  }
  return value;
}

}  // namespace llmsim
