#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace llmsim {

/// A calendar month.
struct Month {
  int index = 0;  ///< Twelve to a year.

  friend auto operator<=>(Month, Month) = default;
};

/// Reads `2025-10`, `Oct 2025`, or a day such as `2025-10-07`, `20251007-1200` or `15.10.2025`.
/// Refuses `02/03/2025`, which may be either month. `where` starts the error.
[[nodiscard]] Month parse_month(std::string_view text, std::string_view where);

[[nodiscard]] std::string to_string(Month month);

}  // namespace llmsim
