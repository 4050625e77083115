#pragma once

#include <initializer_list>
#include <string_view>

#include "cluster/readings.hpp"

namespace llmsim {

/// A system whose datasheet is lowered until it predicts what was measured.
struct Lowered {
  System system;
  Settings settings;  ///< They turn the healthy system into this one.
};

/// Lowers the figures behind each axis in turn. Nothing is ever raised.
[[nodiscard]] Lowered lowered(const System& healthy, int gpus, const Readings& readings,
                              std::initializer_list<std::string_view> axes);

}  // namespace llmsim
