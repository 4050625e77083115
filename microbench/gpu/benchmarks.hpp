#pragma once

#include <string>

#include "host/report.hpp"

namespace microbench {

/// Describes the first GPU. Throws std::runtime_error if there is none that the kernels run on.
[[nodiscard]] DeviceInfo find_device();

/// Each times its part of the plan, and records the cases that pass their check.
void measure_copies(const DeviceInfo& device, Report& report);
void measure_gemms(const DeviceInfo& device, Report& report);
void measure_attention(const DeviceInfo& device, Report& report);
void measure_collectives(const DeviceInfo& device, Report& report);

/// The version of the library that is loaded; empty for NCCL in a build without it.
[[nodiscard]] std::string cublaslt_version();
[[nodiscard]] std::string nccl_version();

/// Both libraries write 2.28.9 as 22809.
[[nodiscard]] std::string library_version(int code);

}  // namespace microbench
