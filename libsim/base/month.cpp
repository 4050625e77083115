#include "base/month.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <optional>
#include <ranges>
#include <vector>

#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

// A spreadsheet shows 2025-10 as Oct-25. Digits alone, as in 25/10/15, do not show the year.
constexpr std::string_view date_formats =
    "%Y-%m %m-%Y %Y-%b %Y%b %b-%Y %b%Y %b-%y %b%y %Y-%m-%d %Y-%b-%d %Y%m%d %d-%m-%Y %m-%d-%Y "
    "%d-%b-%Y %d%b%Y %d-%b-%y %d%b%y %b-%d-%Y %b-%d-%y";

/// A date with the separators and the names of the formats.
std::string hyphenated(std::string_view text) {
  std::string date;
  for (const char c : lower_case(trimmed(text))) {
    if (std::string_view("-/., ").find(c) == std::string_view::npos) {
      date += c;
    } else if (!date.empty() && !date.ends_with('-')) {
      if (date.ends_with("sept")) date.pop_back();
      date += '-';
    }
  }
  return date.ends_with('-') ? date.substr(0, date.size() - 1) : date;
}

std::optional<Month> month_as(const std::string& date, const std::string& format) {
  std::tm time{};
  const char* rest = strptime(date.c_str(), format.c_str(), &time);
  if (rest == nullptr || time.tm_year < 100) return std::nullopt;
  // strptime takes numbers that are short of digits, and stops within long ones. A time may follow
  // a day.
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const bool whole = format == "%Y%m%d" ? rest - date.c_str() == 8
                     : time.tm_mday > 0 ? !is_digit(*rest) && *rest != ':'
                                        : *rest == '\0';
  if (!whole || (format.ends_with('y') && !is_digit(rest[-2]))) return std::nullopt;
  return Month{12 * (1900 + time.tm_year) + time.tm_mon};
}

}  // namespace

Month parse_month(std::string_view text, std::string_view where) {
  const std::string date = hyphenated(text);
  std::vector<Month> readings;
  // strptime is slow to find that there is no month's name.
  const bool named = std::ranges::any_of(date, [](unsigned char c) { return std::isalpha(c); });
  for (const auto letters : std::views::split(date_formats, ' ')) {
    const std::string format(letters.begin(), letters.end());
    if (!named && format.find("%b") != std::string::npos) continue;
    if (const auto month = month_as(date, format)) readings.push_back(*month);
  }
  if (readings.empty()) {
    throw InputError(
        fmt::format("{}: must be a month, as in 2025-10, not {}", where, in_quotes(text)));
  }
  if (readings.front() != readings.back()) {
    throw InputError(fmt::format("{}: {} may have its day or its month first; write {} or {}",
                                 where, in_quotes(text), to_string(readings.front()),
                                 to_string(readings.back())));
  }
  return readings.front();
}

std::string to_string(Month month) {
  return fmt::format("{}-{:02}", month.index / 12, month.index % 12 + 1);
}

}  // namespace llmsim
