#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "huggingface/family.hpp"
#include "huggingface/unread.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// The spellings of one key, the most specific first.
using Aliases = std::initializer_list<std::string_view>;

// The ranges of check(Model), applied on reading so that a refusal names the config's own key.
inline constexpr int max_config_layers = 1 << 12;
inline constexpr int max_config_heads = 1 << 12;
inline constexpr int max_config_head_width = 1 << 14;
inline constexpr int max_config_width = 1 << 20;
inline constexpr int max_config_tokens = 1 << 26;

/// The keys of a Hugging Face config, over its family's defaults. It remembers which keys were
/// asked for, so that the others can be reported. It borrows its nodes and its family.
class ConfigKeys {
 public:
  ConfigKeys(const Field& map, const Family& family);

  [[nodiscard]] const Family& family() const { return *family_; }

  /// Also looks for keys in the map under `key`, if there is one.
  void include(std::string_view key);
  /// Calls `read` while the keys of `map`, if there is one, come before all others.
  auto within(const std::optional<Field>& map, const auto& read) {
    if (!map) return read();
    if (map->node().kind != YamlNode::Kind::map) map->refuse("must be a map of keys");
    if (std::ranges::count(visited_, &map->node(),
                           [](const Field& seen) { return &seen.node(); }) == 0)
      visited_.push_back(*map);
    maps_.insert(maps_.begin(), *map);
    auto result = read();
    maps_.erase(maps_.begin());
    return result;
  }
  /// The first spelling that the file sets, or else the family's default. As in transformers, a
  /// null in the file cancels the default.
  std::optional<Field> find(Aliases keys);
  /// As `find`, but refuses a config without it. `meaning` is as in "layer count".
  Field require(Aliases keys, std::string_view meaning);
  std::optional<int> integer(Aliases keys, int low, int high);
  /// A required whole number from 1 to `high`.
  int size(Aliases keys, std::string_view meaning, int high);
  bool flag(Aliases keys, bool fallback = false);
  /// In lower case; empty when the key is absent.
  std::string word(Aliases keys);
  /// Takes the keys as understood, where this config has no use for them.
  void skip(Aliases keys);
  /// Takes the keys as understood only where they hold `expected`.
  void accept(Aliases keys, std::string_view expected);

  /// Marks a known key whose value, or one of whose entries, is not understood.
  void reject(std::string_view key, std::string_view value);
  /// Those, and the keys that nothing asked for, here or in the maps that are `around` this one.
  [[nodiscard]] std::vector<UnreadKey> unread(const std::vector<Field>& around = {}) const;

  /// For what is counted a little too high or too low.
  void warn(std::string_view message);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::vector<Field> maps_;
  std::vector<Field> visited_;
  const Family* family_;
  std::vector<UnreadKey> rejected_;
  std::set<std::string, std::less<>> understood_;
  std::vector<std::string> warnings_;
};

/// A whole number, which some configs repeat for each layer.
[[nodiscard]] int uniform_integer(const Field& field, int low, int high);

}  // namespace llmsim
