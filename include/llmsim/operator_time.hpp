#pragma once

#include <cstdint>
#include <string>

#include "llmsim/units.hpp"

namespace llmsim {

/// What an operator mostly waits for.
enum class Bound : std::uint8_t { memory, compute, network, latency, host };

/// The name used in output.
[[nodiscard]] std::string to_string(Bound bound);

/// One operator's part of a step, summed over layers and pipeline stages.
struct OperatorTime {
  std::string name;
  Time time;
  Time speed_of_light;  ///< The same work at the datasheet's rates, with no latency.
  Bound bound = Bound::memory;
};

}  // namespace llmsim
