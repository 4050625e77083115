#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace llmsim {

/// The largest are configs that give the format of every expert.
inline constexpr std::size_t max_json_mib = 32;

/// A YAML or JSON value that remembers where it was written.
struct YamlNode {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;                 ///< Set on the children of a map.
  std::string text;                ///< Of a scalar.
  std::vector<YamlNode> children;  ///< Of a list or a map, in the file's order.
  std::string origin;              ///< As in `gpu.yaml:12` or `--set gpu.sms`.

  /// The child of a map with this key, or null.
  [[nodiscard]] const YamlNode* find(std::string_view child_key) const;
  /// The child of a map with this key, added as a null with this node's origin if it is absent.
  YamlNode& child(std::string_view child_key);
  /// Removes the child with this key, if there is one.
  void erase(std::string_view child_key);
};

/// Lays `top` over `base`. Maps merge key by key; a scalar, a list or a null replaces.
void overlay(YamlNode& base, const YamlNode& top);

/// Parses YAML or JSON. `name` starts every origin and error.
[[nodiscard]] YamlNode parse_document(std::string_view text, const std::string& name);

/// Parses a file of YAML or JSON, whose keys may be in any letter case.
[[nodiscard]] YamlNode read_document(const std::filesystem::path& path);

}  // namespace llmsim
