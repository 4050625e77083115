#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "llmsim/catalogue.hpp"
#include "llmsim/hardware.hpp"
#include "specs/constants.hpp"
#include "specs/fields.hpp"

namespace llmsim {

enum class Dimension : std::uint8_t { none, time, bytes };

/// What a constant may be. Values are in base units.
struct Definition {
  std::string name;
  Dimension dimension = Dimension::none;
  double fallback = 0;
  Range bounds;
};

/// Values for some constants of a group, and where they hold.
struct ConstantRow {
  std::optional<Architecture> architecture;   ///< Empty holds for all.
  std::string variant;                        ///< A format or an operation. Empty holds for all.
  std::vector<std::optional<double>> values;  ///< One for each definition.
  std::string source;
  int depth = 0;  ///< How many files lie beneath its own. A deeper row overrides.
};

struct ConstantGroup {
  std::string name;
  std::vector<std::string> variants;    ///< Those that a row may name.
  std::vector<Definition> definitions;  ///< In the order of the group's `each`.
  std::vector<ConstantRow> rows;
};

/// Serving software: the constants of an engine file and of all that it extends.
struct Engine {
  std::string name;
  bool weights_only = false;
  std::vector<ConstantGroup> groups;

  [[nodiscard]] const ConstantGroup& group(std::string_view group_name) const;
};

/// Reads a catalogue name or a path, and applies the `engine.` settings.
[[nodiscard]] Engine load_engine(const std::string& name_or_path, const Settings& settings = {});

/// The architecture whose rows apply where this one has none.
[[nodiscard]] std::optional<Architecture> nearest(Architecture architecture);

/// The values that hold on an architecture, for the first of `variants` that any row names.
[[nodiscard]] std::vector<double> values_for(const ConstantGroup& group, Architecture architecture,
                                             std::span<const std::string> variants);

template <typename Group>
[[nodiscard]] Group from_values(std::span<const double> values) {
  Group constants;
  std::size_t next = 0;
  constants.each([&](std::string_view, auto& member) {
    member = std::remove_reference_t<decltype(member)>(values[next++]);
  });
  return constants;
}

template <typename Group>
[[nodiscard]] Group constants_for(const Engine& engine, Architecture architecture,
                                  std::span<const std::string> variants = {}) {
  return from_values<Group>(values_for(engine.group(Group::group), architecture, variants));
}

}  // namespace llmsim
