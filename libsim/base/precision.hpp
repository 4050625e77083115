#pragma once

#include "llmsim/precision.hpp"

namespace llmsim {

/// Whether this is one of the narrow integers, which have scale groups and compute in 16 bits.
[[nodiscard]] constexpr bool has_groups(Encoding encoding) {
  return encoding == Encoding::int4 || encoding == Encoding::int3 || encoding == Encoding::int2;
}

}  // namespace llmsim
