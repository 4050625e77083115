// Launch latency, and the bandwidth of HBM and of the link to a second GPU.

#include <stdexcept>

#include "gpu/benchmarks.hpp"
#include "gpu/kernels.hpp"
#include "gpu/runtime.hpp"

namespace microbench {
namespace {

constexpr std::int64_t word_bytes = sizeof(std::uint32_t);

std::uint32_t* word_in(const Buffer& words, int index) {
  return static_cast<std::uint32_t*>(words.at(index * word_bytes));
}

double time_launch() {
  constexpr int calls = 256;
  const Buffer word(word_bytes);
  const auto enqueue = [&](cudaStream_t stream, int call) {
    check(launch_store(word_in(word, 0), call, stream), "the store kernel");
  };
  const double time_us = time_graph(calls, enqueue, [&] { word.poison(); });
  if (word.read<std::uint32_t>(0) != calls - 1) throw std::runtime_error("a launch was lost");
  return time_us;
}

double time_read(const DeviceInfo& device, const Pattern& data, std::int64_t bytes) {
  const Rotation rotation = rotate_past_cache(bytes, device.l2_bytes);
  const Buffer source(rotation.copies * bytes, data.period());
  const Buffer sums(rotation.calls * word_bytes);
  const auto enqueue = [&](cudaStream_t stream, int call) {
    const void* start = source.at(call % rotation.copies * bytes);
    check(launch_read(start, bytes, word_in(sums, call), device.sms, stream), "the read kernel");
  };
  const double time_us = time_graph(rotation.calls, enqueue, [&] { sums.fill(0); });
  const std::uint32_t expected = data.checksum((rotation.copies - 1) * bytes, bytes);
  if (sums.read<std::uint32_t>(rotation.calls - 1) != expected) {
    throw std::runtime_error("the checksum is wrong");
  }
  return time_us;
}

/// Copies from the first GPU: with a kernel to itself, or with the copy engines to another.
double time_copy(const DeviceInfo& device, const Pattern& data, std::int64_t bytes, int to_gpu) {
  const Rotation rotation = rotate_past_cache(bytes, device.l2_bytes);
  select_gpu(to_gpu);
  const Buffer target(rotation.copies * bytes);
  select_gpu(0);
  const Buffer source(rotation.copies * bytes, data.period());
  const auto enqueue = [&](cudaStream_t stream, int call) {
    void* to = target.at(call % rotation.copies * bytes);
    const void* from = source.at(call % rotation.copies * bytes);
    check(to_gpu == 0 ? launch_copy(to, from, bytes, stream)
                      : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream),
          "the copy");
  };
  const double time_us = time_graph(rotation.calls, enqueue, [&] {
    select_gpu(to_gpu);
    target.poison();
    select_gpu(0);
  });
  const std::int64_t elements = bytes / bytes_of(Format::bf16, 1);
  const std::int64_t last = (rotation.copies - 1) * elements;
  select_gpu(to_gpu);
  target.verify_bf16(expect_copy({data, last}, elements), last);
  return time_us;
}

/// Without this, a copy between GPUs would pass through the host.
void enable_peer_access() {
  int possible = 0;
  check(cudaDeviceCanAccessPeer(&possible, 0, 1), "cudaDeviceCanAccessPeer");
  if (possible == 0) throw Unsupported("the first GPU cannot reach the second directly");
  select_gpu(0);
  check(cudaDeviceEnablePeerAccess(1, 0), "cudaDeviceEnablePeerAccess");
}

}  // namespace

void measure_copies(const DeviceInfo& device, Report& report) {
  const Pattern data(Format::bf16, 1);
  for (const std::int64_t bytes : copy_plan()) {
    report.record(copy_case("hbm_read", bytes), [&] { return time_read(device, data, bytes); });
    report.record(copy_case("hbm_copy", bytes), [&] { return time_copy(device, data, bytes, 0); });
  }
  report.record(copy_case("launch", 0), time_launch);  // By now the clocks have left idle.
  if (device.gpus < 2) return;
  report.attempt("peer_copy", [&] {
    enable_peer_access();
    for (const std::int64_t bytes : copy_plan()) {
      report.record(copy_case("peer_copy", bytes),
                    [&] { return time_copy(device, data, bytes, 1); });
    }
  });
}

}  // namespace microbench
