#include "host/plan.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace microbench {
namespace {

constexpr std::int64_t kib = 1 << 10;
constexpr std::int64_t mib = 1 << 20;

}  // namespace

std::string_view name_of(Collective op) {
  constexpr std::array names{"all_reduce", "all_gather", "reduce_scatter", "all_to_all"};
  return names.at(static_cast<std::size_t>(op));
}

std::vector<Format> gemm_formats(int compute_capability) {
  std::vector formats{Format::bf16};
  if (compute_capability >= 89) formats.push_back(Format::fp8);
  if (compute_capability >= 100) formats.push_back(Format::nvfp4);
  return formats;
}

std::vector<GemmShape> gemm_plan(Format format) {
  // As (n, k): the projections of an 8B model, and of a 70B model split eight ways and two ways.
  constexpr std::array<std::pair<int, int>, 6> layers{
      {{4096, 4096}, {6144, 4096}, {4096, 14336}, {1280, 8192}, {8192, 3584}, {28672, 8192}}};
  std::vector<GemmShape> shapes;
  for (const auto& [n, k] : layers) {
    for (const int m : {1, 16, 64, 128, 256, 1024, 4096, 8192}) shapes.push_back({format, m, n, k});
  }
  shapes.push_back({format, 8192, 8192, 8192});  // What a cluster's compute is scored by.
  return shapes;
}

std::vector<AttentionShape> attention_plan() {
  constexpr std::array<std::pair<int, int>, 3> head_counts{{{32, 8}, {64, 8}, {8, 1}}};
  std::vector<AttentionShape> shapes;
  for (const auto& [heads, kv_heads] : head_counts) {
    for (const int batch : {1, 16, 64}) {
      for (const int kv_len : {1024, 4096, 16384}) {
        shapes.push_back({batch, kv_len, heads, kv_heads});
      }
    }
  }
  return shapes;
}

std::vector<std::int64_t> copy_plan() { return {16 * mib, 64 * mib, 256 * mib, 1024 * mib}; }

std::vector<int> group_sizes(int gpus) {
  std::vector<int> sizes;
  for (int size = 2; size <= gpus; size *= 2) sizes.push_back(size);
  return sizes;
}

std::vector<CollectiveShape> collective_plan(int gpus) {
  std::vector<CollectiveShape> shapes;
  for (const Collective op : {Collective::all_reduce, Collective::all_gather,
                              Collective::reduce_scatter, Collective::all_to_all}) {
    for (const std::int64_t bytes :
         {4 * kib, 64 * kib, mib, 4 * mib, 16 * mib, 64 * mib, largest_collective_bytes}) {
      shapes.push_back({op, gpus, bytes / bytes_of(Format::bf16, 1)});
    }
  }
  return shapes;
}

Rotation rotate_past_cache(std::int64_t operand_bytes, std::int64_t l2_bytes) {
  constexpr int least_calls = 8;  // They share the cost of launching the graph.
  const auto copies = static_cast<int>(1 + ceil_div(2 * l2_bytes, operand_bytes));
  return {.copies = copies, .calls = copies * static_cast<int>(ceil_div(least_calls, copies))};
}

int sample_count(double sample_us) {
  constexpr double budget_us = 150'000;  // For each of some 250 cases.
  return static_cast<int>(std::clamp(budget_us / std::max(sample_us, 1.0), 5.0, 200.0));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

int context_splits(const AttentionShape& shape, int resident_blocks) {
  constexpr int most_splits = 64;
  constexpr int block_overhead_tokens = 128;  // An estimate of starting a block and merging it.
  const auto duration = [&](int splits) {
    const std::int64_t waves = ceil_div(shape.batch * shape.kv_heads * splits, resident_blocks);
    return waves * (ceil_div(shape.kv_len, splits) + block_overhead_tokens);
  };
  constexpr int least_tokens = 64;  // A tile for each of a block's warps.
  int best = 1;
  for (int splits = 2; splits <= most_splits && shape.kv_len / splits >= least_tokens; ++splits) {
    if (duration(splits) < duration(best)) best = splits;
  }
  return best;
}

}  // namespace microbench
