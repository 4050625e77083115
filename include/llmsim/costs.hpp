#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "llmsim/units.hpp"

namespace llmsim {

using EnergyPrice = decltype(Money{} / Energy{});  ///< As in dollars a kilowatt-hour.
using PowerPrice = decltype(Money{} / Power{});    ///< As in dollars a watt built.

/// What a system's cost follows from. Shares and rates are fractions: 0.13 is 13%. Left as it is,
/// it has no price.
struct Costs {
  std::string owner;                 ///< Whose defaults these are, as in `hyperscaler`.
  std::optional<MoneyRate> per_gpu;  ///< A whole price, which replaces all the lines.
  std::optional<MoneyRate> rental;   ///< For one GPU.
  bool rents = false;                ///< The owner pays `rental` instead of buying.

  int server_gpus = 8;          ///< In the unit that is bought: a server or a rack.
  std::optional<Money> server;  ///< Paid for that unit.
  Money network;                ///< For each GPU.
  Money storage;                ///< For each GPU.

  Time life = 5 * year;
  double residual_value = 0;   ///< The share of the price that is recovered at the end of life.
  double cost_of_capital = 0;  ///< A year.
  int payments_per_year = 12;

  Power host_power;  ///< Each GPU's share of CPUs, NICs and fans. With its TDP, the rated power.
  double load = 1;   ///< Mean draw over rated power.
  double pue = 1;    ///< The facility's power over the servers'.
  EnergyPrice electricity;
  double grid_g_per_kwh = 0;  ///< Grams of CO2 equivalent.

  EnergyPrice colocation;  ///< For rated power, as in dollars a kilowatt-month.
  PowerPrice facility;     ///< To build for rated power, instead.
  PowerPrice land;         ///< Never written off.
  Time facility_life = 14 * year;

  double maintenance = 0;  ///< A year, as a share of servers, network and storage.
  EnergyPrice staff;       ///< For rated power, as in dollars a kilowatt-year.
  double utilisation = 1;  ///< The share of hours that do useful work, and so carry the cost.

  std::string date;      ///< When the purchase price held.
  std::string estimate;  ///< How the purchase price was estimated, if none is public; else empty.
  std::map<std::string, std::string> sources;  ///< By the key of a costs file.
  /// The system that the whole or purchase price was given for, if this one's hardware differs.
  std::string price_inherited_from;
  std::string rental_inherited_from;  ///< The same for `rental`.

  friend bool operator==(const Costs&, const Costs&) = default;
};

/// What a million tokens sell for, or are bought for.
struct ApiPrices {
  Money input;
  Money output;
  std::optional<Money> cached_input;  ///< Empty charges them as other input.
};

/// What throughput is divided by.
enum class Per : std::uint8_t { gpu, dollar, megawatt };

}  // namespace llmsim
