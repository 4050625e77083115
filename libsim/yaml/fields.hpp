#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "yaml/document.hpp"

namespace llmsim {

/// The values that a number may take, both ends included.
struct Range {
  double low = 0;
  double high = 0;
};

/// For a value whose range is checked after reading.
inline constexpr Range any_finite{std::numeric_limits<double>::lowest(),
                                  std::numeric_limits<double>::max()};

/// One value, read as the type that its field calls for. Every reader throws an InputError that
/// gives the origin, the field, the value and what is allowed. It borrows its node.
class Field {
 public:
  Field(const YamlNode& node, std::string path) : node_(&node), path_(std::move(path)) {}

  [[nodiscard]] const YamlNode& node() const { return *node_; }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number(Range range) const;
  /// A whole number. `32k` is 32,768.
  [[nodiscard]] int integer(int low, int high) const;
  /// A whole number whose range is checked after reading.
  [[nodiscard]] int integer() const;
  /// A fraction, as in `0.13` or `13%`.
  [[nodiscard]] double share(Range range) const;
  /// A number that may end in k, M, B or T, each a thousand times the last.
  [[nodiscard]] double large_number(Range range) const;
  /// A number with its unit, within a range in base units. Defined for Time, Bytes, Bandwidth,
  /// FlopRate and Power.
  template <typename Amount>
  [[nodiscard]] Amount quantity(Range range) const;
  /// The position of the value among `names`.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> names) const;
  /// The items of a list.
  [[nodiscard]] std::vector<Field> items() const;

  /// Requires a map whose keys are all among `allowed`.
  void expect_keys(const std::vector<std::string_view>& allowed) const;
  /// A required child of a map.
  [[nodiscard]] Field operator[](std::string_view key) const;
  /// A child of a map; empty when it is absent or null.
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;

  /// Throws an InputError that reads `origin: path: problem`.
  [[noreturn]] void refuse(std::string_view problem) const;
  /// Refuses the field at a dotted `path` that starts with this one's, such as
  /// `model.blocks.0.count`, with the origin of the deepest node on the way to it.
  [[noreturn]] void refuse_at(std::string_view path, std::string_view problem) const;

 private:
  void expect(YamlNode::Kind kind) const;
  [[nodiscard]] std::string child_path(std::string_view key) const;

  const YamlNode* node_;
  std::string path_;
};

}  // namespace llmsim
