#pragma once

// The program's own kernels. Each function queues its work, and returns the launch's status.

#include <cuda_runtime_api.h>

#include <cstdint>

#include "gpu/decode_step.hpp"

namespace microbench {

/// One thread stores `value`: the least that a kernel can do and be checked.
[[nodiscard]] cudaError_t launch_store(std::uint32_t* target, std::uint32_t value,
                                       cudaStream_t stream);

/// Adds the source's 16-bit words to `sum`. The address and `bytes` are multiples of 16.
[[nodiscard]] cudaError_t launch_read(const void* source, std::int64_t bytes, std::uint32_t* sum,
                                      int sms, cudaStream_t stream);

/// Copies. The addresses and `bytes` are multiples of 16.
[[nodiscard]] cudaError_t launch_copy(void* target, const void* source, std::int64_t bytes,
                                      cudaStream_t stream);

/// Keeps a stream busy for a number of clock cycles.
[[nodiscard]] cudaError_t launch_delay(std::int64_t cycles, cudaStream_t stream);

/// One step of decode attention: one kernel, and a second if the context is split.
[[nodiscard]] cudaError_t launch_decode(const decode::Step& step, cudaStream_t stream);

}  // namespace microbench
