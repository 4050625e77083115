#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/names.hpp"
#include "llmsim/graph.hpp"
#include "llmsim/interval.hpp"
#include "llmsim/operator_time.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

// A result's field is declared once, as a row that names its member. Its key in JSON and CSV, its
// attribute in Python and its line in the manual follow from that, and take the member's comment.

template <typename Item>
using Entries = std::vector<std::pair<std::string, Item>>;

/// A result as plain data.
struct Datum {
  struct Record {
    std::string_view name;  ///< Of its class in Python. Empty for a dict.
    Entries<Datum> fields;
  };
  std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<Datum>, Record,
               CostGraph>
      held;
};

struct Table;
using TableSource = const Table& (*)();

/// A field's annotation in Python, and the records that it names.
struct Annotation {
  std::string text;
  std::vector<TableSource> records;
};

struct Column {
  std::string key;
  Annotation (*annotate)() = nullptr;
  Datum (*read)(const void* owner, const Column& column) = nullptr;
  double unit = 1;          ///< Of an amount, in base units.
  std::string_view help;    ///< In place of the member's comment.
  std::string_view member;  ///< A signature that names it.
  /// The way from a table's struct to the member's owner. A step gives null for an empty optional.
  std::vector<const void* (*)(const void*)> way;
  bool may_be_absent = false;
  void (*write)(void* owner, const Field& field) = nullptr;  ///< Set if users also give it.
  Datum usual;                                               ///< Its default then.
};

struct Table {
  std::string_view name;
  std::string_view source;  ///< A signature that names its struct.
  std::string_view file;
  std::vector<Column> columns;
  TableSource base = nullptr;  ///< The record whose fields it starts with.
};

/// Columns that read an `Owner`.
template <typename Owner>
struct Columns {
  Columns() = default;
  Columns(Column column) : all{std::move(column)} {}
  Columns(std::initializer_list<Columns> parts) {
    for (const Columns& part : parts) all.insert(all.end(), part.all.begin(), part.all.end());
  }
  std::vector<Column> all;
};

/// Picks the overload of `table_of`.
template <typename Struct>
struct Of {};

template <typename Struct>
[[nodiscard]] const Table& table() {
  static const Table made = table_of(Of<Struct>{});
  return made;
}

[[nodiscard]] Datum record_datum(const Table& table, const void* source);
[[nodiscard]] Annotation or_absent(Annotation annotation);
[[nodiscard]] Annotation around(std::string_view before, Annotation inner, std::string_view after);
[[nodiscard]] Annotation one_of(std::span<const std::string_view> names);

template <typename Value, template <typename...> typename Template>
inline constexpr bool is_a = false;
template <template <typename...> typename Template, typename... Parts>
inline constexpr bool is_a<Template<Parts...>, Template> = true;

template <typename Value>
concept Amount = requires(Value value) { value.base_units(); };
template <typename Value>
concept Keyed = std::same_as<std::remove_cv_t<typename Value::value_type::first_type>, std::string>;
template <typename Value>
concept Worded = std::same_as<Value, Format> || std::same_as<Value, Bound>;

/// Text that is None when it is empty.
struct TextOrNone {
  std::string text;
};

template <typename Value>
[[nodiscard]] Datum datum(const Value& value, double unit = 1) {
  if constexpr (std::same_as<Value, Datum>) {
    return value;
  } else if constexpr (std::same_as<Value, bool> || std::same_as<Value, double> ||
                       std::same_as<Value, std::string>) {
    return {value};
  } else if constexpr (std::integral<Value>) {
    return {static_cast<std::int64_t>(value)};
  } else if constexpr (std::same_as<Value, Bytes>) {
    return {static_cast<std::int64_t>(std::llround(value.in(byte)))};
  } else if constexpr (Amount<Value>) {
    return {value.base_units() / unit};
  } else if constexpr (Named<Value>) {
    return {spelling(value)};
  } else if constexpr (Worded<Value>) {
    return {to_string(value)};
  } else if constexpr (std::same_as<Value, Setting>) {
    return {value.path + "=" + value.value};
  } else if constexpr (std::same_as<Value, TextOrNone>) {
    return value.text.empty() ? Datum{} : Datum{value.text};
  } else if constexpr (is_a<Value, std::optional>) {
    return value ? datum(*value, unit) : Datum{};
  } else if constexpr (is_a<Value, std::variant>) {
    return std::visit([](const auto& held) { return datum(held); }, value);
  } else if constexpr (Keyed<Value>) {
    Datum::Record dict;
    for (const auto& [key, item] : value) dict.fields.emplace_back(key, datum(item, unit));
    return {std::move(dict)};
  } else if constexpr (is_a<Value, std::vector>) {
    std::vector<Datum> items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(datum(item, unit));
    return {std::move(items)};
  } else {
    return record_datum(table<Value>(), &value);
  }
}

template <typename Value>
[[nodiscard]] Annotation annotation() {
  if constexpr (std::same_as<Value, Datum>) {
    return {"Any"};
  } else if constexpr (std::same_as<Value, bool>) {
    return {"bool"};
  } else if constexpr (std::integral<Value> || std::same_as<Value, Bytes>) {
    return {"int"};
  } else if constexpr (std::same_as<Value, double> || Amount<Value>) {
    return {"float"};
  } else if constexpr (Named<Value>) {
    return one_of(spellings(Value{}));
  } else if constexpr (std::same_as<Value, std::string> || Worded<Value> ||
                       std::same_as<Value, Setting>) {
    return {"str"};
  } else if constexpr (std::same_as<Value, TextOrNone>) {
    return or_absent({"str"});
  } else if constexpr (is_a<Value, std::optional>) {
    return or_absent(annotation<typename Value::value_type>());
  } else if constexpr (is_a<Value, std::variant>) {
    return []<typename... Kinds>(std::type_identity<std::variant<Kinds...>>) {
      return Annotation{(... + (" | " + std::string(table<Kinds>().name))).substr(3),
                        {table<Kinds>...}};
    }(std::type_identity<Value>{});
  } else if constexpr (Keyed<Value>) {
    return around("dict[str, ", annotation<typename Value::value_type::second_type>(), "]");
  } else if constexpr (is_a<Value, std::vector>) {
    return around("tuple[", annotation<typename Value::value_type>(), ", ...]");
  } else {
    return {std::string(table<Value>().name), {table<Value>}};
  }
}

template <typename Pointer>
struct Pointed;
template <typename Class, typename Member>
struct Pointed<Member Class::*> {
  using Owner = Class;
};
template <auto Member>
using OwnerOf = typename Pointed<decltype(Member)>::Owner;

/// How to write a member: in which unit, and with what help if its comment will not do.
struct Writing {
  Writing(const char* words = "") : help(words) {}
  Writing(Amount auto one, const char* words = "") : unit(one.base_units()), help(words) {}
  double unit = 1;
  std::string_view help;
};

/// The row of a member, written as the type `As` if one is given.
template <auto Member, typename As = void>
[[nodiscard]] Columns<OwnerOf<Member>> field(std::string key, Writing writing = {}) {
  using Owner = OwnerOf<Member>;
  using Own = std::remove_cvref_t<std::invoke_result_t<decltype(Member), const Owner&>>;
  const auto read = [](const void* owner, const Column& column) {
    const Own& value = std::invoke(Member, *static_cast<const Owner*>(owner));
    if constexpr (std::is_void_v<As>) {
      return datum(value, column.unit);
    } else {
      return datum(As{value});
    }
  };
  return Column{std::move(key), annotation<std::conditional_t<std::is_void_v<As>, Own, As>>,
                read,           writing.unit,
                writing.help,   std::source_location::current().function_name()};
}

/// The name of the member in a column's signature.
[[nodiscard]] std::string member_name(const Column& column);

/// The rows of members whose keys are their own names, and then `suffix`.
template <auto First, auto... Others>
[[nodiscard]] Columns<OwnerOf<First>> fields(std::string_view suffix = {}, Writing writing = {}) {
  Columns<OwnerOf<First>> columns{field<First>("", writing), field<Others>("", writing)...};
  for (Column& column : columns.all) column.key = member_name(column).append(suffix);
  return columns;
}

/// The row of what `Derive`, a lambda without captures, makes of an `Owner` and perhaps the key.
template <typename Owner, typename Derive>
[[nodiscard]] Columns<Owner> derived(std::string key, Derive /*derive*/, Writing writing = {}) {
  static constexpr auto call = [](const Owner& owner, const std::string& own_key) {
    if constexpr (std::invocable<Derive, const Owner&>) {
      return Derive{}(owner);
    } else {
      return Derive{}(owner, own_key);
    }
  };
  const auto read = [](const void* owner, const Column& column) {
    return datum(call(*static_cast<const Owner*>(owner), column.key), column.unit);
  };
  return Column{std::move(key), annotation<decltype(call(std::declval<Owner>(), {}))>, read,
                writing.unit, writing.help};
}

/// The row of a field that Python fills in. The core gives an empty one.
template <typename Owner, typename Value>
[[nodiscard]] Columns<Owner> left_to_python(std::string key, const char* help) {
  return derived<Owner>(std::move(key), [](const Owner&) { return Value{}; }, help);
}

template <typename Value>
struct Present {
  using Type = Value;
  static const Type* in(const Value& value) { return &value; }
};
template <typename Value>
struct Present<std::optional<Value>> {
  using Type = Value;
  static const Type* in(const std::optional<Value>& value) { return value ? &*value : nullptr; }
};
template <auto Member>
using HeldBy = std::remove_cvref_t<std::invoke_result_t<decltype(Member), const OwnerOf<Member>&>>;

/// The columns of a member, spread among those of its owner. They are None where it is empty.
template <auto Member>
[[nodiscard]] Columns<OwnerOf<Member>> inside(
    const Columns<typename Present<HeldBy<Member>>::Type>& columns) {
  Columns<OwnerOf<Member>> lifted;
  lifted.all = columns.all;
  for (Column& column : lifted.all) {
    column.way.insert(column.way.begin(), [](const void* owner) -> const void* {
      return Present<HeldBy<Member>>::in(static_cast<const OwnerOf<Member>*>(owner)->*Member);
    });
    column.may_be_absent = column.may_be_absent || is_a<HeldBy<Member>, std::optional>;
  }
  return lifted;
}

/// `low_KEY` and `high_KEY`.
template <auto Member>
[[nodiscard]] Columns<OwnerOf<Member>> ends(const std::string& key, Writing writing = {}) {
  using Ends = typename Present<HeldBy<Member>>::Type;
  Writing low = writing;
  low.help = "With its `high_`, the 80% interval. None where there is none.";
  return inside<Member>(
      {field<&Ends::low>("low_" + key, low), field<&Ends::high>("high_" + key, writing)});
}

[[nodiscard]] std::vector<Column> pick_columns(const Table& table, std::string_view keys);

/// The columns of a struct's own table: those that `keys` names, between spaces, or all.
template <typename Struct>
[[nodiscard]] Columns<Struct> columns_of(std::string_view keys = {}) {
  Columns<Struct> picked;
  picked.all = pick_columns(table<Struct>(), keys);
  return picked;
}

/// A struct's table. Its class in Python is `name`, in a module that is named after this file.
template <typename Struct>
[[nodiscard]] Table record(Of<Struct> /*of*/, std::string_view name,
                           const std::type_identity_t<Columns<Struct>>& columns,
                           TableSource base = nullptr,
                           std::source_location where = std::source_location::current()) {
  return {name, std::source_location::current().function_name(), where.file_name(), columns.all,
          base};
}

}  // namespace llmsim
