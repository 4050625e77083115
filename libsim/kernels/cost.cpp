#include "kernels/cost.hpp"

#include <array>
#include <cstddef>

namespace llmsim {

std::string to_string(Bound bound) {
  constexpr std::array names{"memory", "compute", "network", "latency", "host"};
  return names.at(static_cast<std::size_t>(bound));
}

}  // namespace llmsim
