#include "specs/month.hpp"

#include <fmt/format.h>

#include <charconv>

#include "llmsim/error.hpp"
#include "specs/text.hpp"

namespace llmsim {
namespace {

/// The number that is exactly these characters, or -1.
int digits(std::string_view text, std::size_t start, std::size_t count) {
  if (start + count > text.size()) return -1;
  int value = 0;
  const char* end = text.data() + start + count;
  return std::from_chars(text.data() + start, end, value).ptr == end ? value : -1;
}

}  // namespace

Month parse_month(std::string_view text, std::string_view where) {
  const std::string_view date = trimmed(text);
  const bool parted = date.size() > 4 && (date[4] == '-' || date[4] == '/');
  const int year = digits(date, 0, 4);
  const int month = digits(date, parted ? 5 : 4, 2);
  const bool ends_well =
      parted ? date.size() == 7 || (date.size() > 7 && date[7] == date[4]) : digits(date, 6, 2) > 0;
  if (year < 2000 || month < 1 || month > 12 || !ends_well) {
    throw InputError(
        fmt::format("{}: must be a month, as in 2025-10, not {}", where, in_quotes(text)));
  }
  return {12 * year + month - 1};
}

std::string to_string(Month month) {
  return fmt::format("{}-{:02}", month.index / 12, month.index % 12 + 1);
}

}  // namespace llmsim
