#pragma once

#include <pybind11/pybind11.h>

#include <cmath>
#include <optional>
#include <string>

#include "llmsim/interval.hpp"
#include "llmsim/units.hpp"

namespace llmsim::bindings {

namespace py = pybind11;

// Amounts as plain numbers, in the units that the keys of the JSON output name.

inline py::object seconds(Time time) { return py::float_(time.in(second)); }

inline py::object days(Time time) { return py::float_(time.in(day)); }

inline py::object hourly(MoneyRate rate) { return py::float_(rate.in(dollar / hour)); }

inline py::object kwh(Energy energy) { return py::float_(energy.in(1000 * watt * hour)); }

inline py::object ms(Time time) { return py::float_(time.in(millisecond)); }

inline py::object usd(Money money) { return py::float_(money.in(dollar)); }

inline py::object number(double value) { return py::float_(value); }

inline py::object whole(Bytes bytes) { return py::int_(py::float_(std::round(bytes.in(byte)))); }

template <typename Value, typename Convert>
py::object or_none(const std::optional<Value>& value, const Convert& convert) {
  if (value) {
    return convert(*value);
  }
  return py::none();
}

template <typename Value>
void add_interval(py::dict& dict, const std::string& key,
                  const std::optional<Interval<Value>>& interval, py::object (*convert)(Value)) {
  dict[py::str("low_" + key)] = interval ? convert(interval->low) : py::none();
  dict[py::str("high_" + key)] = interval ? convert(interval->high) : py::none();
}

}  // namespace llmsim::bindings
