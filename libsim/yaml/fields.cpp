#include "yaml/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "llmsim/error.hpp"
#include "llmsim/units.hpp"
#include "yaml/keys.hpp"
#include "yaml/quantities.hpp"

namespace llmsim {
namespace {

constexpr auto kind_names =
    std::to_array<std::string_view>({"nothing", "a single value", "a list", "keys with values"});

/// A finite number and what follows it.
struct Reading {
  double value = 0;
  std::string suffix;
};

Reading read_number(const Field& field) {
  const std::string text = field.text();
  if (text.find(',') != std::string::npos) {
    field.refuse(
        fmt::format("{} has a comma; write decimals with a point, and thousands with no separator",
                    in_quotes(text)));
  }
  std::string digits = text.starts_with('+') ? text.substr(1) : text;
  std::erase(digits, '_');
  Reading reading;
  const char* const last = std::to_address(digits.end());
  const auto [rest, error] = std::from_chars(digits.data(), last, reading.value);
  if (error != std::errc() || !std::isfinite(reading.value)) {
    field.refuse(fmt::format("{} is not a finite number", in_quotes(text)));
  }
  std::string_view suffix(rest, last);
  for (const std::string_view no_break_space : {"\u00a0", "\u202f"}) {
    if (suffix.starts_with(no_break_space)) {
      suffix.remove_prefix(no_break_space.size());
    }
  }
  reading.suffix = trimmed(suffix);
  return reading;
}

/// The child of a map by its key, or of a list by its index.
const YamlNode* step_into(const YamlNode& node, std::string_view step) {
  for (std::size_t i = 0; node.kind == YamlNode::Kind::list && i < node.children.size(); ++i) {
    if (step == std::to_string(i)) {
      return &node.children[i];
    }
  }
  return node.find(step);
}

}  // namespace

void Field::expect(YamlNode::Kind kind) const {
  if (node_->kind != kind) {
    const std::string found =
        node_->kind == YamlNode::Kind::scalar
            ? in_quotes(node_->text)
            : std::string(kind_names.at(static_cast<std::size_t>(node_->kind)));
    refuse(
        fmt::format("expected {}, found {}", kind_names.at(static_cast<std::size_t>(kind)), found));
  }
}

std::string Field::child_path(std::string_view key) const {
  std::string name = one_line(key);
  if (path_ == "--") {
    std::ranges::replace(name, '_', '-');
    return path_ + name;
  }
  return path_.empty() ? name : path_ + "." + name;
}

std::string Field::text() const {
  expect(YamlNode::Kind::scalar);
  return std::string(trimmed(node_->text));
}

bool Field::flag() const {
  const std::string word = lower_case(text());
  if (word == "true" || word == "yes" || word == "on" || word == "1") {
    return true;
  }
  if (word != "false" && word != "no" && word != "off" && word != "0") {
    refuse(fmt::format("must be true or false, not {}", in_quotes(text())));
  }
  return false;
}

double Field::number(Range range) const {
  const Reading reading = read_number(*this);
  if (!reading.suffix.empty()) {
    refuse(fmt::format("must be a plain number, not {}", in_quotes(text())));
  }
  if (const auto problem = range_problem(reading.value, range)) {
    refuse(*problem);
  }
  return reading.value;
}

double Field::share(Range range) const {
  const Reading reading = read_number(*this);
  if (!reading.suffix.empty() && reading.suffix != "%") {
    refuse(fmt::format("must be a share, as in 0.13 or 13%, not {}", in_quotes(text())));
  }
  const double value = reading.suffix.empty() ? reading.value : reading.value / 100;
  if (const auto problem = range_problem(value, range)) {
    const bool as_percent = reading.suffix.empty() && !range_problem(value / 100, range);
    refuse(*problem + (as_percent ? fmt::format("; for {0:g} percent, write {0:g}% or {1:g}", value,
                                                value / 100)
                                  : ""));
  }
  return value;
}

double Field::large_number(Range range) const {
  const Reading reading = read_number(*this);
  constexpr auto suffixes = std::to_array<std::string_view>({"", "k", "m", "b", "t"});
  const auto thousands = std::ranges::find(suffixes, lower_case(reading.suffix)) - suffixes.begin();
  if (thousands == std::ssize(suffixes)) {
    refuse(fmt::format("must be a number, as in 300B, 15T or 1.5e12, not {}", in_quotes(text())));
  }
  const double value = reading.value * std::pow(1000, thousands);
  if (const auto problem = range_problem(value, range)) {
    refuse(*problem);
  }
  return value;
}

int Field::integer(int low, int high) const {
  Reading reading = read_number(*this);
  const std::string suffix = lower_case(reading.suffix);
  if (suffix == "k" || suffix == "m") {
    reading.value *= suffix == "k" ? 1024 : 1024 * 1024;
    reading.suffix.clear();
  }
  if (!reading.suffix.empty() || reading.value != std::floor(reading.value)) {
    refuse(fmt::format("must be a whole number, as in 8 or 32k, not {}", in_quotes(text())));
  }
  const Range range{static_cast<double>(low), static_cast<double>(high)};
  if (const auto problem = range_problem(reading.value, range)) {
    refuse(*problem);
  }
  return static_cast<int>(reading.value);
}

int Field::integer() const {
  return integer(std::numeric_limits<int>::min(), std::numeric_limits<int>::max());
}

template <typename Amount>
Amount Field::quantity(Range range) const {
  const Reading reading = read_number(*this);
  const std::optional<double> size = unit_size<Amount>(reading.suffix);
  if (!size) {
    refuse(fmt::format("{} {}; use one of {}", in_quotes(text()),
                       reading.suffix.empty() ? "needs a unit" : "has the wrong unit",
                       usual_units<Amount>()));
  }
  const Amount amount(reading.value * *size);
  if (!std::isfinite(amount.base_units())) {
    refuse(fmt::format("{} is not a finite number", in_quotes(text())));
  }
  if (const auto problem = quantity_problem(amount, range)) {
    refuse(*problem);
  }
  return amount;
}

template Time Field::quantity<Time>(Range) const;
template Bytes Field::quantity<Bytes>(Range) const;
template Bandwidth Field::quantity<Bandwidth>(Range) const;
template FlopRate Field::quantity<FlopRate>(Range) const;
template Power Field::quantity<Power>(Range) const;

std::size_t Field::choice(std::span<const std::string_view> names) const {
  const std::string word = text();
  const auto found = std::ranges::find(names, folded(word), folded);
  if (found == names.end()) {
    refuse(fmt::format("unknown value {}; {}", in_quotes(word), suggestion(word, names)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

std::vector<Field> Field::items() const {
  expect(YamlNode::Kind::list);
  std::vector<Field> fields;
  fields.reserve(node_->children.size());
  for (const YamlNode& item : node_->children) {
    fields.emplace_back(item, child_path(std::to_string(fields.size())));
  }
  return fields;
}

void Field::expect_keys(const std::vector<std::string_view>& allowed) const {
  expect(YamlNode::Kind::map);
  for (const YamlNode& child : node_->children) {
    if (std::ranges::find(allowed, child.key) == allowed.end()) {
      const std::string plain = plain_key(child.key);
      Field(child, child_path(child.key))
          .refuse(plain != child.key && node_->find(plain) != nullptr
                      ? fmt::format("is given twice, also as {}", in_quotes(plain))
                      : "unknown key; " + suggestion(child.key, allowed));
    }
  }
}

Field Field::operator[](std::string_view key) const {
  if (std::optional<Field> child = find(key)) {
    return *std::move(child);
  }
  const YamlNode* const empty = node_->find(key);
  Field(empty != nullptr ? *empty : *node_, child_path(key)).refuse("is required");
}

std::optional<Field> Field::find(std::string_view key) const {
  expect(YamlNode::Kind::map);
  const YamlNode* const child = node_->find(key);
  if (child == nullptr || child->kind == YamlNode::Kind::null) {
    return std::nullopt;
  }
  return Field(*child, child_path(key));
}

void Field::refuse(std::string_view problem) const {
  std::string message = node_->origin.empty() ? "" : node_->origin + ": ";
  // The origin of a setting already names its field.
  if (!path_.empty() && path_ != "--" && !node_->origin.ends_with(" " + path_)) {
    message += path_ + ": ";
  }
  throw InputError(message.append(problem));
}

void Field::refuse_at(std::string_view path, std::string_view problem) const {
  const YamlNode* node = node_;
  for (std::size_t dot = path_.size(); dot < path.size();) {
    const std::size_t next = std::min(path.find('.', dot + 1), path.size());
    const YamlNode* const child = step_into(*node, path.substr(dot + 1, next - dot - 1));
    if (child == nullptr) {
      break;
    }
    node = child;
    dot = next;
  }
  Field(*node, std::string(path)).refuse(problem);
}

}  // namespace llmsim
