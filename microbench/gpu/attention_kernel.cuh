#pragma once

// Decode attention for grouped queries, split along the context.
//
// The queries that share a KV head are the rows of a tensor-core product, since FP32 arithmetic
// would not keep up with HBM. Keys and values go from memory straight to registers, 16 bytes a
// load: a dot product does not mind the order of its terms, so each lane supplies the dimensions
// that it loaded, wherever the instruction's layout would have put them.
//
// The includer supplies two functions, which lets the tests run this file on a CPU:
//   unsigned pack_bf16(float low, float high)
//   void multiply_add(float (&c)[4], uint4 a, unsigned b0, unsigned b1)
// The second is C[16, 8] += A[16, 16] B[16, 8] across a warp. With r = lane / 4, i = 2 (lane % 4)
// and each pair of elements named by its first, "Matrix Fragments for mma.m16n8k16" in the PTX
// manual gives a lane these pairs:
//   a: A[r][i], A[r + 8][i], A[r][i + 8], A[r + 8][i + 8]
//   b: B[i][r], B[i + 8][r], each running down its column
//   c: C[r][i], C[r + 8][i]

#include <cstdint>

#include "gpu/decode_step.hpp"

namespace microbench::decode {

constexpr int warps = block_threads / 32;
constexpr int head_vectors = head_dim / 8;  // A uint4 holds eight elements.
constexpr unsigned all_lanes = 0xffffffff;
constexpr float no_score = -1e30F;                     // Finite, so that two of them subtract.
constexpr float score_scale = 1.442695F / 11.313708F;  // log2(e) / sqrt(head_dim)

/// A lane's place in the product's layout. Four lanes share a row.
struct Lane {
  int row;
  int quarter;
};

/// A lane's part of one tile of keys and values.
struct Tile {
  uint4 keys[2][4];    ///< Of tokens row and row + 8: every fourth vector from `quarter`.
  uint4 values[2][4];  ///< Vectors row and row + 8, of tokens i, i + 1, i + 8 and i + 9.
};

/// A lane's part of the softmax so far.
struct Running {
  float top = no_score;  ///< Of the head in its row.
  float total = 0;       ///< Of that head, over this lane's tokens alone.
  /// [element][c] is that element of vector row + 8 (c / 2), in the output of head i + c % 2.
  float output[8][4] = {};
};

__device__ __forceinline__ Tile load_tile(const uint4* keys, const uint4* values, Lane lane) {
  Tile tile;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      const int key = 8 * half + lane.row;
      const int value = 2 * lane.quarter + part % 2 + 8 * (part / 2);
      tile.keys[half][part] = keys[key * head_vectors + 4 * part + lane.quarter];
      tile.values[half][part] = values[value * head_vectors + 8 * half + lane.row];
    }
  }
  return tile;
}

/// One element from each of two vectors, packed together.
__device__ __forceinline__ unsigned pair_of(const uint4& low, const uint4& high, int element) {
  const unsigned lows[] = {low.x, low.y, low.z, low.w};
  const unsigned highs[] = {high.x, high.y, high.z, high.w};
  return __byte_perm(lows[element / 2], highs[element / 2], element % 2 == 0 ? 0x5410 : 0x7632);
}

/// Adds weighted values to the output, as transpose(values) times transpose(weights). That uses all
/// 16 rows, and the weights are already where B must be.
__device__ __forceinline__ void accumulate(const Tile& tile, const float (&weights)[4], float decay,
                                           Lane lane, Running& state) {
  const float decays[] = {__shfl_sync(all_lanes, decay, 8 * lane.quarter),
                          __shfl_sync(all_lanes, decay, 8 * lane.quarter + 4)};
  const uint4(&upper)[4] = tile.values[0];
  const uint4(&lower)[4] = tile.values[1];
#pragma unroll
  for (int element = 0; element < 8; ++element) {
#pragma unroll
    for (int c = 0; c < 4; ++c) state.output[element][c] *= decays[c % 2];
    const uint4 values{pair_of(upper[0], upper[1], element), pair_of(lower[0], lower[1], element),
                       pair_of(upper[2], upper[3], element), pair_of(lower[2], lower[3], element)};
    multiply_add(state.output[element], values, pack_bf16(weights[0], weights[1]),
                 pack_bf16(weights[2], weights[3]));
  }
}

__device__ __forceinline__ void attend(const uint4 (&query)[4], const Tile& tile, Lane lane,
                                       Running& state) {
  float scores[2][4] = {};  // The first two of each are of tokens i, i + 1; and i + 8, i + 9.
#pragma unroll
  for (int half = 0; half < 2; ++half) {
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      const uint4& key = tile.keys[half][part];
      multiply_add(scores[half], {query[part].x, 0, query[part].y, 0}, key.x, key.y);
      multiply_add(scores[half], {query[part].z, 0, query[part].w, 0}, key.z, key.w);
    }
  }
  float top = fmaxf(fmaxf(scores[0][0], scores[0][1]), fmaxf(scores[1][0], scores[1][1]));
  top = fmaxf(top, __shfl_xor_sync(all_lanes, top, 1));
  top = fmaxf(top, __shfl_xor_sync(all_lanes, top, 2));
  top = fmaxf(top * score_scale, state.top);

  const float decay = exp2f(state.top - top);
  float weights[4];
#pragma unroll
  for (int n = 0; n < 4; ++n) weights[n] = exp2f(scores[n / 2][n % 2] * score_scale - top);
  state.top = top;
  state.total = state.total * decay + weights[0] + weights[1] + weights[2] + weights[3];
  accumulate(tile, weights, decay, lane, state);
}

/// Gathers a warp's lanes into a partial result for each head.
__device__ __forceinline__ void store(const Running& state, int warp, Lane lane,
                                      Partial (&by_warp)[max_group][warps]) {
  float total = state.total + __shfl_xor_sync(all_lanes, state.total, 1);
  total += __shfl_xor_sync(all_lanes, total, 2);
  if (lane.quarter == 0) {
    by_warp[lane.row][warp].top = state.top;
    by_warp[lane.row][warp].total = total;
  }
#pragma unroll
  for (int element = 0; element < 8; ++element) {
#pragma unroll
    for (int c = 0; c < 4; ++c) {
      const int dim = 8 * (lane.row + 8 * (c / 2)) + element;
      by_warp[2 * lane.quarter + c % 2][warp].output[dim] = state.output[element][c];
    }
  }
}

/// One dimension of a Partial.
struct Merged {
  float top = no_score;
  float total = 0;
  float output = 0;
};

__device__ __forceinline__ Merged merge(const Partial* partials, int count, int dim) {
  Merged merged;
#pragma unroll 8
  for (int index = 0; index < count; ++index) {
    const Partial& partial = partials[index];
    const float top = fmaxf(merged.top, partial.top);
    const float decay = exp2f(merged.top - top);
    const float weight = exp2f(partial.top - top);
    merged = {top, merged.total * decay + partial.total * weight,
              merged.output * decay + partial.output[dim] * weight};
  }
  return merged;
}

__device__ __forceinline__ void finish(const Step& step, int head, int dim, const Merged& merged) {
  const auto code = static_cast<std::uint16_t>(pack_bf16(merged.output / merged.total, 0));
  static_cast<std::uint16_t*>(step.output)[head * head_dim + dim] = code;
}

/// One warp's share of one split: every fourth tile.
__device__ __forceinline__ Running scan(const Step& step, int kv_head, int split, int warp,
                                        Lane lane) {
  const auto* queries = static_cast<const uint4*>(step.queries);
  uint4 query[4] = {};  // Rows beyond the group stay zero, and their results are dropped.
  if (lane.row < step.group) {
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      const int head = kv_head * step.group + lane.row;
      query[part] = queries[head * head_vectors + 4 * part + lane.quarter];
    }
  }
  const int tiles = step.kv_len / tile_tokens;
  const int end = tiles * (split + 1) / step.splits;
  Running state;
  for (int tile = tiles * split / step.splits + warp; tile < end; tile += warps) {
    const std::int64_t start = (std::int64_t{kv_head} * tiles + tile) * tile_tokens * head_vectors;
    const uint4* keys = static_cast<const uint4*>(step.keys) + start;
    const uint4* values = static_cast<const uint4*>(step.values) + start;
    attend(query, load_tile(keys, values, lane), lane, state);
  }
  return state;
}

/// Block (x, y) takes split y of KV head x. With one split it writes the output itself.
__global__ void __launch_bounds__(block_threads, blocks_per_sm) attend_splits(Step step) {
  __shared__ Partial by_warp[max_group][warps];
  const int kv_head = blockIdx.x;
  const int split = blockIdx.y;
  const int thread = threadIdx.x;
  const Lane lane{thread % 32 / 4, thread % 4};
  const int warp = thread / 32;
  store(scan(step, kv_head, split, warp, lane), warp, lane, by_warp);
  __syncthreads();

  for (int row = 0; row < step.group; ++row) {
    const int head = kv_head * step.group + row;
    const Merged merged = merge(by_warp[row], warps, thread);
    if (step.splits == 1) {
      finish(step, head, thread, merged);
      continue;
    }
    Partial& partial = step.partials[head * step.splits + split];
    partial.output[thread] = merged.output;
    if (thread == 0) {
      partial.top = merged.top;
      partial.total = merged.total;
    }
  }
}

/// Block x joins the splits of query head x.
__global__ void merge_splits(Step step) {
  const int head = blockIdx.x;
  const int first = head * step.splits;
  finish(step, head, threadIdx.x, merge(step.partials + first, step.splits, threadIdx.x));
}

}  // namespace microbench::decode
