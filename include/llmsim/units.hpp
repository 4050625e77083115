#pragma once

#include <compare>

namespace llmsim {

/// A physical amount, with the exponents of seconds, bytes, FLOPs, joules and US dollars as its
/// type. Build one by multiplying a unit (`5 * millisecond`) and read it with `in`.
template <int Seconds, int Octets, int Operations, int Joules, int Dollars>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(double base_units) : value_(base_units) {}

  /// How many of `unit` this is.
  [[nodiscard]] constexpr double in(Quantity unit) const { return value_ / unit.value_; }
  /// The amount in seconds, bytes, FLOPs, joules and dollars.
  [[nodiscard]] constexpr double base_units() const { return value_; }

  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  constexpr Quantity& operator*=(double factor) { return *this = *this * factor; }

  friend constexpr Quantity operator+(Quantity a, Quantity b) {
    return Quantity(a.value_ + b.value_);
  }
  friend constexpr Quantity operator-(Quantity a, Quantity b) {
    return Quantity(a.value_ - b.value_);
  }
  friend constexpr Quantity operator*(Quantity a, double b) { return Quantity(a.value_ * b); }
  friend constexpr Quantity operator*(double a, Quantity b) { return Quantity(a * b.value_); }
  friend constexpr Quantity operator/(Quantity a, double b) { return Quantity(a.value_ / b); }
  friend constexpr double operator/(Quantity a, Quantity b) { return a.value_ / b.value_; }
  friend constexpr bool operator<(Quantity a, Quantity b) { return a.value_ < b.value_; }
  friend constexpr bool operator>(Quantity a, Quantity b) { return a.value_ > b.value_; }
  friend constexpr auto operator<=>(Quantity, Quantity) = default;

 private:
  double value_ = 0;
};

/// Multiplying amounts adds their exponents.
template <int S1, int B1, int F1, int J1, int D1, int S2, int B2, int F2, int J2, int D2>
constexpr auto operator*(Quantity<S1, B1, F1, J1, D1> a, Quantity<S2, B2, F2, J2, D2> b) {
  return Quantity<S1 + S2, B1 + B2, F1 + F2, J1 + J2, D1 + D2>(a.base_units() * b.base_units());
}

/// Dividing amounts subtracts their exponents.
template <int S1, int B1, int F1, int J1, int D1, int S2, int B2, int F2, int J2, int D2>
constexpr auto operator/(Quantity<S1, B1, F1, J1, D1> a, Quantity<S2, B2, F2, J2, D2> b) {
  return Quantity<S1 - S2, B1 - B2, F1 - F2, J1 - J2, D1 - D2>(a.base_units() / b.base_units());
}

using Time = Quantity<1, 0, 0, 0, 0>;        ///< A duration.
using Bytes = Quantity<0, 1, 0, 0, 0>;       ///< An amount of data.
using Flops = Quantity<0, 0, 1, 0, 0>;       ///< A count of floating-point operations.
using Energy = Quantity<0, 0, 0, 1, 0>;      ///< An amount of energy.
using Money = Quantity<0, 0, 0, 0, 1>;       ///< US dollars.
using Bandwidth = Quantity<-1, 1, 0, 0, 0>;  ///< Bytes a second, always one way.
using FlopRate = Quantity<-1, 0, 1, 0, 0>;   ///< FLOPs a second, always dense.
using Power = Quantity<-1, 0, 0, 1, 0>;      ///< Energy a second.
using MoneyRate = Quantity<-1, 0, 0, 0, 1>;  ///< Dollars a second.

/// Units of time. A year has 365 days, and a month is a twelfth of it.
/// @{
inline constexpr Time second{1};
inline constexpr Time millisecond{1e-3};
inline constexpr Time microsecond{1e-6};
inline constexpr Time nanosecond{1e-9};
inline constexpr Time minute{60};
inline constexpr Time hour{3600};
inline constexpr Time day = 24 * hour;
inline constexpr Time year = 365 * day;
inline constexpr Time month = year / 12;
/// @}

/// Units of data.
/// @{
inline constexpr Bytes byte{1};
inline constexpr Bytes megabyte{1e6};
inline constexpr Bytes gigabyte{1e9};
inline constexpr Bytes terabyte{1e12};
inline constexpr Bytes mebibyte{1024.0 * 1024};
inline constexpr Bytes gibibyte = 1024 * mebibyte;
/// @}

/// Units of arithmetic.
/// @{
inline constexpr Flops flop{1};
inline constexpr Flops teraflop{1e12};
inline constexpr Flops petaflop{1e15};
/// @}

/// Units of energy, power and money.
/// @{
inline constexpr Energy joule{1};
inline constexpr Power watt{1};
inline constexpr Power kilowatt{1e3};
inline constexpr Power megawatt{1e6};
inline constexpr Money dollar{1};
/// @}

}  // namespace llmsim
