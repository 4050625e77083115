#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "yaml/fields.hpp"

namespace llmsim {

// The spellings of units. Each template is defined for Time, Bytes, Bandwidth, FlopRate and Power.

/// The size of a unit such as `ms` or `Gb/s` in base units, if it is one of `Amount`.
template <typename Amount>
[[nodiscard]] std::optional<double> unit_size(std::string_view unit);

/// The usual units of `Amount`, as a list for a message.
template <typename Amount>
[[nodiscard]] std::string usual_units();

/// An amount in the usual unit that suits its size, as in `4.8 TB/s`.
template <typename Amount>
[[nodiscard]] std::string quantity_text(Amount amount);

/// Why `value` is outside `range`, as in `must be from 1 to 64, not 0`; empty when it is inside.
[[nodiscard]] std::optional<std::string> range_problem(double value, Range range);

/// The same for an amount, with `range` in base units.
template <typename Amount>
[[nodiscard]] std::optional<std::string> quantity_problem(Amount amount, Range range);

}  // namespace llmsim
