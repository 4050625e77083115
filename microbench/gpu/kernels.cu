#include <cuda_bf16.h>

#include "gpu/kernels.hpp"

namespace microbench::decode {

__device__ __forceinline__ unsigned pack_bf16(float low, float high) {
  const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
  return pair.x | static_cast<unsigned>(pair.y) << 16;
}

__device__ __forceinline__ void multiply_add(float (&c)[4], uint4 a, unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

}  // namespace microbench::decode

#include "gpu/attention_kernel.cuh"

namespace microbench {
namespace {

constexpr int stream_threads = 512;
constexpr int read_blocks_per_sm = 4;  // 2,048 threads fill an SM.
constexpr int loads_in_flight = 4;     // For each thread, to cover the memory's latency.
constexpr int block_vectors = stream_threads * loads_in_flight;

__global__ void store_word(std::uint32_t* target, std::uint32_t value) { *target = value; }

/// A thread's part of the `block_vectors` from `first`, with zeros past the end.
__device__ __forceinline__ void load_vectors(const uint4* source, std::int64_t first,
                                             std::int64_t count, uint4 (&loaded)[loads_in_flight]) {
#pragma unroll
  for (int load = 0; load < loads_in_flight; ++load) {
    const std::int64_t index = first + load * stream_threads + threadIdx.x;
    loaded[load] = index < count ? source[index] : uint4{};
  }
}

__device__ __forceinline__ unsigned halves(unsigned word) { return (word & 0xffff) + (word >> 16); }

__global__ void __launch_bounds__(stream_threads)
    read_words(const uint4* __restrict__ source, std::int64_t count, std::uint32_t* sum) {
  __shared__ unsigned block_sum;
  if (threadIdx.x == 0) block_sum = 0;
  __syncthreads();

  unsigned total = 0;
  const std::int64_t stride = std::int64_t{gridDim.x} * block_vectors;
  for (std::int64_t first = blockIdx.x * block_vectors; first < count; first += stride) {
    uint4 loaded[loads_in_flight];
    load_vectors(source, first, count, loaded);
#pragma unroll
    for (const uint4& v : loaded) total += halves(v.x) + halves(v.y) + halves(v.z) + halves(v.w);
  }
  total = __reduce_add_sync(decode::all_lanes, total);
  if (threadIdx.x % warpSize == 0) atomicAdd(&block_sum, total);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(sum, block_sum);
}

__global__ void __launch_bounds__(stream_threads)
    copy_vectors(uint4* __restrict__ target, const uint4* __restrict__ source, std::int64_t count) {
  const std::int64_t first = std::int64_t{blockIdx.x} * block_vectors;
  uint4 loaded[loads_in_flight];
  load_vectors(source, first, count, loaded);
#pragma unroll
  for (int load = 0; load < loads_in_flight; ++load) {
    const std::int64_t index = first + load * stream_threads + threadIdx.x;
    if (index < count) target[index] = loaded[load];
  }
}

__global__ void delay(std::int64_t cycles) {
  const std::int64_t start = clock64();
  while (clock64() - start < cycles) {
  }
}

}  // namespace

cudaError_t launch_store(std::uint32_t* target, std::uint32_t value, cudaStream_t stream) {
  store_word<<<1, 1, 0, stream>>>(target, value);
  return cudaGetLastError();
}

cudaError_t launch_read(const void* source, std::int64_t bytes, std::uint32_t* sum, int sms,
                        cudaStream_t stream) {
  read_words<<<sms * read_blocks_per_sm, stream_threads, 0, stream>>>(
      static_cast<const uint4*>(source), bytes / sizeof(uint4), sum);
  return cudaGetLastError();
}

cudaError_t launch_copy(void* target, const void* source, std::int64_t bytes, cudaStream_t stream) {
  const std::int64_t count = bytes / sizeof(uint4);
  const auto blocks = static_cast<unsigned>((count + block_vectors - 1) / block_vectors);
  copy_vectors<<<blocks, stream_threads, 0, stream>>>(static_cast<uint4*>(target),
                                                      static_cast<const uint4*>(source), count);
  return cudaGetLastError();
}

cudaError_t launch_delay(std::int64_t cycles, cudaStream_t stream) {
  delay<<<1, 1, 0, stream>>>(cycles);
  return cudaGetLastError();
}

cudaError_t launch_decode(const decode::Step& step, cudaStream_t stream) {
  using decode::block_threads;
  decode::attend_splits<<<dim3(step.kv_heads, step.splits), block_threads, 0, stream>>>(step);
  if (step.splits > 1) {
    decode::merge_splits<<<step.kv_heads * step.group, block_threads, 0, stream>>>(step);
  }
  return cudaGetLastError();
}

}  // namespace microbench
