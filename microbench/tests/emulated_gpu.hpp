#pragma once

// Enough of CUDA to run the attention kernel's source on a CPU. Each of a block's threads is a real
// thread, and a warp's instructions exchange their operands at a barrier.

#include <array>
#include <barrier>
#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

#include "gpu/decode_step.hpp"
#include "host/formats.hpp"

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static  // Blocks run one at a time.

namespace microbench::decode {

struct uint4 {
  unsigned x, y, z, w;
};

struct Index {
  int x = 0;
  int y = 0;
};

/// What the lanes of a warp share.
struct Warp {
  std::barrier<> barrier{32};
  std::array<float, 32> shuffled{};
  std::array<std::array<float, 16>, 16> a{};
  std::array<std::array<float, 8>, 16> b{};
};

/// What the threads of a block share.
struct Block {
  std::barrier<> barrier{block_threads};
  std::array<Warp, block_threads / 32> warps;
};

inline thread_local Index threadIdx;
inline thread_local Index blockIdx;
inline thread_local Block* this_block = nullptr;

inline void __syncthreads() { this_block->barrier.arrive_and_wait(); }

inline float __shfl_sync(unsigned /*lanes*/, float value, int source) {
  Warp& warp = this_block->warps[threadIdx.x / 32];
  warp.shuffled[threadIdx.x % 32] = value;
  warp.barrier.arrive_and_wait();
  const float result = warp.shuffled.at(source);
  warp.barrier.arrive_and_wait();
  return result;
}

inline float __shfl_xor_sync(unsigned lanes, float value, int mask) {
  return __shfl_sync(lanes, value, (threadIdx.x % 32) ^ mask);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int n = 0; n < 4; ++n) result |= (bytes >> 8 * (selector >> 4 * n & 7) & 0xff) << 8 * n;
  return result;
}
// NOLINTEND(readability-identifier-naming)

inline unsigned pack_bf16(float low, float high) {
  return encode_bf16(low) | unsigned{encode_bf16(high)} << 16;
}

/// mma.m16n8k16, with the rows and columns that the PTX manual gives for element i of a fragment.
inline void multiply_add(float (&c)[4], uint4 a, unsigned b0, unsigned b1) {
  Warp& warp = this_block->warps[threadIdx.x / 32];
  const int group = threadIdx.x % 32 / 4;
  const int first = 2 * (threadIdx.x % 4);
  const std::array registers{a.x, a.y, a.z, a.w, b0, b1};
  const auto element = [&](int i) { return decode_bf16(registers[i / 2] >> 16 * (i % 2)); };
  for (int i = 0; i < 8; ++i) {
    const int row = i < 2 || (i >= 4 && i < 6) ? group : group + 8;
    warp.a[row][first + i % 2 + (i < 4 ? 0 : 8)] = element(i);
  }
  for (int i = 0; i < 4; ++i) warp.b[first + i % 2 + (i < 2 ? 0 : 8)][group] = element(8 + i);
  warp.barrier.arrive_and_wait();
  for (int i = 0; i < 4; ++i) {
    const int row = i < 2 ? group : group + 8;
    for (int k = 0; k < 16; ++k) c[i] += warp.a[row][k] * warp.b[k][first + i % 2];
  }
  warp.barrier.arrive_and_wait();
}

/// Runs a kernel on every block of a grid.
inline void launch(void (*kernel)(Step), Index grid, const Step& step) {
  Block block;
  std::vector<std::jthread> threads(block_threads);
  for (int thread = 0; thread < block_threads; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      this_block = &block;
      threadIdx.x = thread;
      for (int index = 0; index < grid.x * grid.y; ++index) {
        blockIdx = {index % grid.x, index / grid.x};
        kernel(step);
        __syncthreads();
      }
    });
  }
}

}  // namespace microbench::decode
