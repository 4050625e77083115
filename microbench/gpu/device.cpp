#include <stdexcept>
#include <string>

#include "gpu/benchmarks.hpp"
#include "gpu/runtime.hpp"

namespace microbench {
namespace {

/// CUDA writes 12.8 as 12080.
std::string cuda_version(int code) {
  return std::to_string(code / 1000) + '.' + std::to_string(code % 1000 / 10);
}

}  // namespace

std::string library_version(int code) {
  return std::to_string(code / 10000) + '.' + std::to_string(code / 100 % 100) + '.' +
         std::to_string(code % 100);
}

DeviceInfo find_device() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw std::runtime_error("no NVIDIA driver is loaded");
  }
  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error("the driver is for CUDA " + cuda_version(driver) +
                             ", too old for this build with " + cuda_version(CUDART_VERSION));
  }
  check(status, "no GPU can be used");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "no GPU can be used");
  if (properties.major < 8) {
    throw std::runtime_error(std::string(properties.name) + " is older than compute capability 8");
  }
  return {.name = properties.name,
          .memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
          .l2_bytes = properties.l2CacheSize,
          .sms = properties.multiProcessorCount,
          .compute_capability = 10 * properties.major + properties.minor,
          .gpus = gpus,
          .driver_cuda = cuda_version(driver),
          .runtime_cuda = cuda_version(CUDART_VERSION),
          .cublaslt = cublaslt_version(),
          .nccl = nccl_version()};
}

}  // namespace microbench
