#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "llmsim/units.hpp"
#include "specs/checks.hpp"
#include "yaml/quantities.hpp"

namespace llmsim {

/// Checks the fields under one path. Builds no text unless a check fails. It borrows its key and
/// its parent.
class Checker {
 public:
  Checker() = default;
  explicit Checker(std::string_view key, const Checker* parent = nullptr)
      : key_(key), parent_(parent) {}

  [[nodiscard]] Checker at(std::string_view key) const { return Checker(key, this); }

  [[noreturn]] void refuse(std::string_view key, std::string problem) const {
    std::string path(key);
    for (const Checker* up = this; up != nullptr && !up->key_.empty(); up = up->parent_) {
      path = fmt::format("{}.{}", up->key_, path);
    }
    throw FieldError(path, std::move(problem));
  }

  void within(std::string_view key, double value, Range range) const {
    if (auto problem = range_problem(value, range)) {
      refuse(key, *std::move(problem));
    }
  }
  template <int S, int B, int F, int J>
  void within(std::string_view key, Quantity<S, B, F, J, 0> amount, Range range) const {
    if (auto problem = quantity_problem(amount, range)) {
      refuse(key, *std::move(problem));
    }
  }
  template <typename Value>
  void within(std::string_view key, const std::optional<Value>& value, Range range) const {
    if (value) {
      within(key, *value, range);
    }
  }

  void divides_heads(std::string_view key, int value, int heads) const {
    within(key, value, {1, static_cast<double>(heads)});
    if (heads % value != 0) {
      refuse(key, fmt::format("must divide the {} heads, and {} does not", heads, value));
    }
  }

 private:
  std::string_view key_;
  const Checker* parent_ = nullptr;
};

}  // namespace llmsim
