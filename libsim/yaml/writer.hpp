#pragma once

#include <fmt/format.h>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

namespace YAML {  // NOLINT(readability-identifier-naming)
class Emitter;
}

namespace llmsim {

/// Text that other readers might take for a number, a date or a truth value.
struct Quoted {
  std::string_view text;
};

/// Writes one YAML value, in which every text reads back as it was given.
class YamlWriter {
 public:
  /// Writes the entries of a map, or the items of a list.
  using Body = std::function<void()>;

  YamlWriter();
  ~YamlWriter();

  /// Adds a key, a value or an item. A range becomes a list on one line.
  void add(std::string_view text);
  void add(Quoted text);
  void add(std::nullopt_t null);
  void add(std::integral auto number_or_truth) { add(fmt::to_string(number_or_truth)); }
  template <std::ranges::input_range Items>
    requires(!std::convertible_to<Items, std::string_view>)
  void add(Items&& items) {
    group({}, false, true, [&] {
      for (const auto& item : items) add(item);
    });
  }

  /// Adds an entry to a map, unless its value is an empty optional.
  void put(std::string_view key, const auto& value) {
    add(key);
    add(value);
  }
  template <typename Value>
  void put(std::string_view key, const std::optional<Value>& value) {
    if (value) put(key, *value);
  }

  // A `map` or a `list` has a line for each of its parts. A `row` is a map on one line.
  void map(const Body& body) { group({}, true, false, body); }
  void map(std::string_view key, const Body& body) { group(key, true, false, body); }
  void row(const Body& body) { group({}, true, true, body); }
  void row(std::string_view key, const Body& body) { group(key, true, true, body); }
  void list(std::string_view key, const Body& body) { group(key, false, false, body); }

  [[nodiscard]] std::string text() const;

 private:
  void group(std::optional<std::string_view> key, bool is_map, bool on_one_line, const Body& body);

  std::unique_ptr<YAML::Emitter> emitter_;
};

/// A text, or a range of texts, as YAML on one line.
[[nodiscard]] std::string yaml_string(const auto& value) {
  YamlWriter out;
  out.add(value);
  return out.text();
}

/// The text of a file: its version, and then the entries that `body` writes.
[[nodiscard]] std::string yaml_file(const std::function<void(YamlWriter&)>& body);

}  // namespace llmsim
