#include "yaml/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <span>
#include <type_traits>
#include <vector>

#include "base/text.hpp"
#include "llmsim/units.hpp"

namespace llmsim {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr double kibi = 1024;
constexpr double day_s = day.in(second);
constexpr double year_s = year.in(second);

// The usual units are those that messages print, smallest first.
constexpr auto usual_times = std::to_array<Unit>({{"ns", 1e-9},
                                                  {"us", 1e-6},
                                                  {"ms", 1e-3},
                                                  {"s", 1},
                                                  {"min", 60},
                                                  {"h", 3600},
                                                  {"d", day_s},
                                                  {"y", year_s}});
constexpr auto other_times = std::to_array<Unit>({{"\u00b5s", 1e-6},
                                                  {"\u03bcs", 1e-6},
                                                  {"sec", 1},
                                                  {"second", 1},
                                                  {"seconds", 1},
                                                  {"minute", 60},
                                                  {"minutes", 60},
                                                  {"hr", 3600},
                                                  {"hour", 3600},
                                                  {"hours", 3600},
                                                  {"day", day_s},
                                                  {"days", day_s},
                                                  {"yr", year_s},
                                                  {"year", year_s},
                                                  {"years", year_s}});
constexpr auto usual_sizes = std::to_array<Unit>(
    {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}, {"PB", 1e15}});
constexpr auto other_sizes = std::to_array<Unit>({{"KB", 1e3},
                                                  {"KiB", kibi},
                                                  {"MiB", kibi* kibi},
                                                  {"GiB", kibi* kibi* kibi},
                                                  {"TiB", kibi* kibi* kibi* kibi}});
constexpr auto bit_sizes = std::to_array<Unit>({{"Mb", 1e6 / 8},
                                                {"Gb", 1e9 / 8},
                                                {"Tb", 1e12 / 8},
                                                {"Mbit", 1e6 / 8},
                                                {"Gbit", 1e9 / 8},
                                                {"Tbit", 1e12 / 8}});
constexpr auto usual_bandwidths =
    std::to_array<Unit>({{"B/s", 1}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}, {"PB/s", 1e15}});
constexpr auto usual_rates = std::to_array<Unit>(
    {{"FLOP/s", 1}, {"GFLOP/s", 1e9}, {"TFLOP/s", 1e12}, {"PFLOP/s", 1e15}, {"EFLOP/s", 1e18}});
constexpr auto rate_prefixes =
    std::to_array<Unit>({{"", 1}, {"g", 1e9}, {"t", 1e12}, {"p", 1e15}, {"e", 1e18}});
constexpr auto usual_powers =
    std::to_array<Unit>({{"W", 1}, {"kW", 1e3}, {"MW", 1e6}, {"GW", 1e9}});
constexpr auto other_powers = std::to_array<Unit>({{"w", 1}, {"kw", 1e3}, {"KW", 1e3}});

template <typename Amount>
std::span<const Unit> usual() {
  if constexpr (std::is_same_v<Amount, Time>) {
    return usual_times;
  } else if constexpr (std::is_same_v<Amount, Bytes>) {
    return usual_sizes;
  } else if constexpr (std::is_same_v<Amount, Bandwidth>) {
    return usual_bandwidths;
  } else if constexpr (std::is_same_v<Amount, FlopRate>) {
    return usual_rates;
  } else {
    return usual_powers;
  }
}

std::optional<double> size_in(std::string_view name, std::span<const Unit> units,
                              std::span<const Unit> more = {}) {
  for (const auto table : {units, more}) {
    for (const Unit& unit : table) {
      if (unit.name == name) {
        return unit.size;
      }
    }
  }
  return std::nullopt;
}

/// Letter case tells bytes from bits, so `gb/s` is no unit.
std::optional<double> bandwidth_size(std::string_view unit) {
  if (!unit.ends_with("/s") && !unit.ends_with("ps")) {
    return std::nullopt;
  }
  unit.remove_suffix(2);
  const auto bytes = size_in(unit, usual_sizes, other_sizes);
  return bytes ? bytes : size_in(unit, bit_sizes);
}

std::optional<double> rate_size(std::string_view unit) {
  for (const std::string_view ending : {"flop/s", "flops", "op/s", "ops"}) {
    if (unit.ends_with(ending)) {
      return size_in(unit.substr(0, unit.size() - ending.size()), rate_prefixes);
    }
  }
  return std::nullopt;
}

template <typename Show>
std::optional<std::string> problem(double value, Range range, Show show) {
  if (value >= range.low && value <= range.high) {
    return std::nullopt;
  }
  if (range.high >= any_finite.high) {
    return fmt::format("must be finite and at least {}, not {}", show(range.low), show(value));
  }
  return fmt::format("must be from {} to {}, not {}", show(range.low), show(range.high),
                     show(value));
}

}  // namespace

template <typename Amount>
std::optional<double> unit_size(std::string_view unit) {
  if constexpr (std::is_same_v<Amount, Time>) {
    return size_in(lower_case(unit), usual_times, other_times);
  } else if constexpr (std::is_same_v<Amount, Bytes>) {
    return size_in(unit, usual_sizes, other_sizes);
  } else if constexpr (std::is_same_v<Amount, Bandwidth>) {
    return bandwidth_size(unit);
  } else if constexpr (std::is_same_v<Amount, FlopRate>) {
    return rate_size(lower_case(unit));
  } else {
    return size_in(unit, usual_powers, other_powers);
  }
}

template <typename Amount>
std::string usual_units() {
  std::vector<std::string_view> names;
  for (const Unit& unit : usual<Amount>()) {
    names.push_back(unit.name);
  }
  if constexpr (std::is_same_v<Amount, Bytes>) {
    names.insert(names.end(), {"MiB", "GiB"});
  } else if constexpr (std::is_same_v<Amount, Bandwidth>) {
    names.emplace_back("Gb/s (bits)");
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

template <typename Amount>
std::string quantity_text(Amount amount) {
  const double value = amount.base_units();
  const double magnitude = std::isnormal(value) ? std::abs(value) : 1;
  Unit best = usual<Amount>().front();
  for (const Unit& unit : usual<Amount>()) {
    if (unit.size <= magnitude) {
      best = unit;
    }
  }
  return fmt::format("{:g} {}", value / best.size, best.name);
}

std::optional<std::string> range_problem(double value, Range range) {
  return problem(value, range, [](double x) { return fmt::format("{:.12g}", x); });
}

template <typename Amount>
std::optional<std::string> quantity_problem(Amount amount, Range range) {
  return problem(amount.base_units(), range, [](double x) { return quantity_text(Amount(x)); });
}

template std::optional<double> unit_size<Time>(std::string_view);
template std::optional<double> unit_size<Bytes>(std::string_view);
template std::optional<double> unit_size<Bandwidth>(std::string_view);
template std::optional<double> unit_size<FlopRate>(std::string_view);
template std::optional<double> unit_size<Power>(std::string_view);

template std::string usual_units<Time>();
template std::string usual_units<Bytes>();
template std::string usual_units<Bandwidth>();
template std::string usual_units<FlopRate>();
template std::string usual_units<Power>();

template std::string quantity_text(Time);
template std::string quantity_text(Bytes);
template std::string quantity_text(Bandwidth);
template std::string quantity_text(FlopRate);
template std::string quantity_text(Power);

template std::optional<std::string> quantity_problem(Time, Range);
template std::optional<std::string> quantity_problem(Bytes, Range);
template std::optional<std::string> quantity_problem(Bandwidth, Range);
template std::optional<std::string> quantity_problem(FlopRate, Range);
template std::optional<std::string> quantity_problem(Power, Range);

}  // namespace llmsim
