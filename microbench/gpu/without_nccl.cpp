// Takes the place of collectives.cpp where NCCL is not installed.

#include "gpu/benchmarks.hpp"

namespace microbench {

std::string nccl_version() { return {}; }

void measure_collectives(const DeviceInfo& /*device*/, Report& /*report*/) {
  throw Unsupported("this build has no NCCL");
}

}  // namespace microbench
