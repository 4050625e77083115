#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/names.hpp"
#include "yaml/keywords.hpp"

namespace llmsim {

// An option is declared once, as a row beside the member that it sets. Its flag, its Python
// keyword, its key in a scenario, its column in a table and its line in the manual follow from
// that.

/// Who takes an option's value.
enum class Taker : std::uint8_t {
  core,    ///< As text.
  python,  ///< The core never sees it.
  call,    ///< Python too, and it has no flag.
  grid,    ///< A sweep, through `**keywords`.
};

/// How the command line gives it.
enum class Given : std::uint8_t { flag, several, repeated, toggle, place, places };

/// What is said of an option. A member fills in `metavar`, `type` and `usual`.
struct Option {
  std::string key;
  std::string metavar;
  std::string help;
  std::optional<Cause> cause;  ///< Under which `compare` counts a difference in it.
  Range range{1, largest_count};
  double (Field::*number)(Range) const = &Field::number;  ///< Reads a real number.
  bool required = false;                                  ///< From the caller or a scenario.
  bool stored = true;                                     ///< A scenario may hold it.
  std::string type;                                       ///< Its annotation in Python.
  Taker taker = Taker::core;
  Given given = Given::flag;
  std::string usual;    ///< Its default, in words.
  std::string heading;  ///< Of its group in `--help`.
};

/// An option with its member. One without a member is left to an ordinary function.
template <typename Owner>
struct Row : Option {
  std::function<void(Owner&, const Field&)> read;
  /// Copies the member, and tells whether that changed it.
  std::function<bool(Owner& into, const Owner& from)> take;
  /// The member, if it is a whole number or a truth.
  std::function<std::optional<int>(const Owner&)> count;
};

template <typename Owner>
using Rows = std::vector<Row<Owner>>;

template <typename Value>
struct Unwrapped {
  using Type = Value;
};
template <typename Value>
struct Unwrapped<std::optional<Value>> : Unwrapped<Value> {};

/// A field as the type of its member.
template <typename Value>
[[nodiscard]] Value read_as(const Field& field, const Option& facts) {
  const auto [low, high] = facts.range;
  if constexpr (std::same_as<Value, bool>) {
    return field.flag();
  } else if constexpr (std::integral<Value>) {
    return field.integer(static_cast<int>(low), static_cast<int>(high));
  } else if constexpr (std::same_as<Value, double>) {
    return (field.*facts.number)(facts.range);
  } else if constexpr (std::same_as<Value, std::string>) {
    return field.text();
  } else if constexpr (Named<Value>) {
    return static_cast<Value>(field.choice(spellings(Value{})));
  } else {
    return field.quantity<Value>(facts.range);
  }
}

// A default in words; empty if there is none to tell.
[[nodiscard]] std::string usual_text(bool value);
[[nodiscard]] std::string usual_text(double value);
[[nodiscard]] std::string usual_text(Time value);

/// Fills in what the row leaves empty.
void complete(Option& facts, std::string key, std::string_view metavar, std::string_view type,
              std::string usual);

/// The row of a member, read by `read(field, facts)`.
template <typename Owner, typename Member, typename Read>
[[nodiscard]] Row<Owner> option(std::string key, Member Owner::* member, Option facts, Read read) {
  using Value = typename Unwrapped<Member>::Type;
  static const Owner untouched{};
  std::string usual;
  if constexpr (Named<Member>) {
    usual = spelling(untouched.*member);
  } else if constexpr (std::same_as<Member, bool> || std::same_as<Member, Time>) {
    usual = usual_text(untouched.*member);
  } else if constexpr (std::is_arithmetic_v<Member>) {
    usual = usual_text(static_cast<double>(untouched.*member));
  }
  if constexpr (std::same_as<Value, bool>) {
    complete(facts, std::move(key), "true|false", "bool | str", std::move(usual));
  } else if constexpr (std::is_arithmetic_v<Value>) {
    complete(facts, std::move(key), "N", std::integral<Value> ? "Count" : "Number",
             std::move(usual));
  } else {
    complete(facts, std::move(key), "TIME", "str", std::move(usual));
  }
  return {facts, [=](Owner& into, const Field& field) { into.*member = read(field, facts); },
          [=](Owner& into, const Owner& from) {
            return std::exchange(into.*member, from.*member) != from.*member;
          },
          [=](const Owner& owner) -> std::optional<int> {
            if constexpr (std::integral<Member>) return static_cast<int>(owner.*member);
            return std::nullopt;
          }};
}

template <typename Owner, typename Member>
[[nodiscard]] Row<Owner> option(std::string key, Member Owner::* member, Option facts) {
  return option(std::move(key), member, std::move(facts),
                read_as<typename Unwrapped<Member>::Type>);
}

/// Rows under one heading of `--help`.
template <typename Owner>
[[nodiscard]] Rows<Owner> group(std::string_view heading, Rows<Owner> rows) {
  for (Row<Owner>& row : rows) row.heading = heading;
  return rows;
}

/// The rows of a struct, as those of the struct that holds it.
template <typename Owner, typename Part>
[[nodiscard]] Rows<Owner> under(Part Owner::* part, const Rows<Part>& rows) {
  Rows<Owner> lifted;
  for (const Row<Part>& row : rows) {
    Row<Owner>& own = lifted.emplace_back(Row<Owner>{row});
    if (!row.read) continue;
    own.read = [part, read = row.read](Owner& into, const Field& field) {
      read(into.*part, field);
    };
    own.take = [part, take = row.take](Owner& into, const Owner& from) {
      return take(into.*part, from.*part);
    };
  }
  return lifted;
}

template <typename Owner>
[[nodiscard]] Rows<Owner> operator+(Rows<Owner> rows, const Rows<Owner>& more) {
  rows.insert(rows.end(), more.begin(), more.end());
  return rows;
}

/// `into`, with the members that `options` gives. Throws InputError.
template <typename Owner>
[[nodiscard]] Owner read_rows(const Rows<Owner>& rows, const Field& options, Owner into = {}) {
  for (const Row<Owner>& row : rows) {
    if (!row.read) continue;
    if (const auto field = row.required ? options[row.key] : options.find(row.key))
      row.read(into, *field);
  }
  return into;
}

/// Gives `into` the members of one cause, and tells whether any differed.
template <typename Owner>
bool take_rows(const Rows<Owner>& rows, Owner& into, const Owner& from, Cause cause) {
  bool differs = false;
  for (const Row<Owner>& row : rows) {
    if (row.take && row.cause == cause && row.take(into, from)) differs = true;
  }
  return differs;
}

/// The keys that a scenario may hold.
[[nodiscard]] std::vector<std::string_view> stored_keys(const auto&... tables) {
  std::vector<std::string_view> keys;
  const auto add = [&](const auto& rows) {
    for (const Option& row : rows) {
      if (row.stored) keys.emplace_back(row.key);
    }
  };
  (add(tables), ...);
  return keys;
}

}  // namespace llmsim
