#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "yaml/fields.hpp"

namespace llmsim {

// Optional keys of a map, each read as one type.

/// Far above real use. specs/checks.hpp has the last word on a whole question.
inline constexpr int largest_count = 1'000'000'000;

/// What `read` makes of a keyword, or nothing when it is absent.
template <typename Read>
auto if_given(const Field& options, std::string_view key, const Read& read)
    -> std::optional<decltype(read(options))> {
  if (const std::optional<Field> field = options.find(key)) {
    return read(*field);
  }
  return std::nullopt;
}

[[nodiscard]] inline std::optional<int> count_at(const Field& options, std::string_view key,
                                                 int least = 1) {
  return if_given(options, key,
                  [&](const Field& field) { return field.integer(least, largest_count); });
}

[[nodiscard]] inline std::optional<double> number_at(const Field& options, std::string_view key,
                                                     Range range) {
  return if_given(options, key, [&](const Field& field) { return field.number(range); });
}

[[nodiscard]] inline std::optional<std::string> text_at(const Field& options,
                                                        std::string_view key) {
  return if_given(options, key, [](const Field& field) { return field.text(); });
}

[[nodiscard]] inline std::optional<double> share_at(const Field& options, std::string_view key) {
  return if_given(options, key, [](const Field& field) { return field.share({0, 1}); });
}

[[nodiscard]] inline std::optional<bool> flag_at(const Field& options, std::string_view key) {
  return if_given(options, key, [](const Field& field) { return field.flag(); });
}

/// `names` spells the enumerators, in their order.
template <typename Enum>
[[nodiscard]] std::optional<Enum> choice_at(const Field& options, std::string_view key,
                                            std::span<const std::string_view> names) {
  return if_given(options, key,
                  [&](const Field& field) { return static_cast<Enum>(field.choice(names)); });
}

template <typename Amount>
[[nodiscard]] std::optional<Amount> amount_at(const Field& options, std::string_view key,
                                              Range range = any_finite) {
  return if_given(options, key, [&](const Field& field) { return field.quantity<Amount>(range); });
}

}  // namespace llmsim
