#include "base/month.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});

/// A run of digits or of letters in a date.
struct DatePart {
  std::size_t digits = 0;  ///< None in a word.
  int value = 0;           ///< Of a word, the month that it names, or else 0.
};

std::vector<DatePart> date_parts(std::string_view date) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  std::vector<DatePart> parts;
  while (!date.empty() && parts.size() < 3) {
    const bool is_number = digits.find(date[0]) != std::string_view::npos;
    const std::string_view run =
        date.substr(0, date.find_first_not_of(is_number ? digits : letters));
    if (run.empty() && std::string_view("-/., ").find(date[0]) == std::string_view::npos) break;
    date.remove_prefix(std::max<std::size_t>(run.size(), 1));
    if (is_number) {
      parts.push_back({.digits = run.size(), .value = std::stoi(std::string(run.substr(0, 8)))});
    } else if (!run.empty()) {
      const auto name = std::ranges::find_if(month_names, [&](std::string_view whole) {
        return run.size() >= 3 && whole.starts_with(run);
      });
      parts.push_back({.value = static_cast<int>(name - month_names.begin() + 1) % 13});
    }
  }
  return parts;
}

std::optional<Month> month_in(int year, int month, int day = 1) {
  const bool exists = year >= 2000 && year <= 9999 && month >= 1 && month <= 12;
  return exists && day >= 1 && day <= 31 ? std::optional(Month{12 * year + month - 1})
                                         : std::nullopt;
}

/// The month as read with the day before it, and with the day after it.
std::array<std::optional<Month>, 2> month_readings(const std::vector<DatePart>& parts) {
  if (parts.empty()) return {};
  const DatePart& first = parts.front();
  const DatePart& last = parts.back();
  if (first.digits >= 8)
    return {month_in(first.value / 10'000, first.value / 100 % 100, first.value % 100)};
  if (parts.size() == 1) return {};
  const DatePart& middle = parts[1];
  if (first.digits == 4)
    return {month_in(first.value, middle.value, parts.size() > 2 ? last.value : 1)};
  // A spreadsheet shows 2025-10 as Oct-25. Digits alone, as in 25/10/15, do not show the year.
  const bool named = first.digits == 0 || (middle.digits == 0 && parts.size() > 2);
  const int year = named && last.digits == 2 ? 2000 + last.value : last.value;
  if (parts.size() == 2) return {month_in(year, first.value)};
  return {first.digits > 0 ? month_in(year, middle.value, first.value) : std::nullopt,
          middle.digits > 0 ? month_in(year, first.value, middle.value) : std::nullopt};
}

}  // namespace

Month parse_month(std::string_view text, std::string_view where) {
  const auto [one, other] = month_readings(date_parts(lower_case(trimmed(text))));
  if (one && other && one != other) {
    throw InputError(fmt::format("{}: {} may have its day or its month first; write {} or {}",
                                 where, in_quotes(text), to_string(*one), to_string(*other)));
  }
  if (!one && !other) {
    throw InputError(
        fmt::format("{}: must be a month, as in 2025-10, not {}", where, in_quotes(text)));
  }
  return one ? *one : *other;
}

std::string to_string(Month month) {
  return fmt::format("{}-{:02}", month.index / 12, month.index % 12 + 1);
}

}  // namespace llmsim
