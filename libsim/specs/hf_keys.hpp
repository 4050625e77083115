#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "specs/fields.hpp"
#include "specs/hf_family.hpp"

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

  void warn(std::string_view message);
  /// The warnings so far, and one that names the keys that nothing asked for, here or in the maps
  /// that are `around` this one.
  [[nodiscard]] std::vector<std::string> warnings(const std::vector<Field>& around = {}) const;

 private:
  std::vector<Field> maps_;
  const Family* family_;
  std::set<std::string, std::less<>> understood_;
  std::vector<std::string> warnings_;
};

/// A whole number, which some configs repeat for each layer.
[[nodiscard]] int uniform_integer(const Field& field, int low, int high);

}  // namespace llmsim
