#include "results/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>

namespace llmsim {

Datum record_datum(const Table& table, const void* source) {
  Datum::Record made{table.name};
  made.fields.reserve(table.columns.size());
  for (const Column& column : table.columns) {
    const void* owner = source;
    for (const auto step : column.way) owner = owner == nullptr ? nullptr : step(owner);
    made.fields.emplace_back(column.key, owner == nullptr ? Datum{} : column.read(owner, column));
  }
  return {std::move(made)};
}

std::string member_name(const Column& column) {
  // GCC and Clang both write `Member = &Owner::name`, and then a mark.
  std::string_view name = column.member.substr(column.member.find("Member = &"));
  name = name.substr(0, name.find_first_of(";,]"));
  return std::string(name.substr(name.rfind(':') + 1));
}

Annotation or_absent(Annotation annotation) {
  if (!annotation.text.ends_with(" | None")) annotation.text += " | None";
  return annotation;
}

Annotation around(std::string_view before, Annotation inner, std::string_view after) {
  inner.text = fmt::format("{}{}{}", before, inner.text, after);
  return inner;
}

Annotation one_of(std::span<const std::string_view> names) {
  return {fmt::format("Literal[\"{}\"]", fmt::join(names, "\", \""))};
}

std::vector<Column> pick_columns(const Table& table, std::string_view keys) {
  if (keys.empty()) return table.columns;
  std::vector<Column> picked;
  for (const auto word : std::views::split(keys, ' ')) {
    const std::string key(word.begin(), word.end());
    const auto found = std::ranges::find(table.columns, key, &Column::key);
    if (found == table.columns.end()) throw std::logic_error("no column " + key);
    picked.push_back(*found);
  }
  return picked;
}

}  // namespace llmsim
