#include "gpu/benchmarks.hpp"
#include "gpu/kernels.hpp"
#include "gpu/runtime.hpp"

namespace microbench {
namespace {

static_assert(AttentionShape::head_dim == decode::head_dim);

constexpr int checked_heads = 4;

double time_attention(const DeviceInfo& device, const AttentionShape& shape,
                      const Pattern& query_data, const Pattern& cache_data) {
  const int splits = context_splits(shape, device.sms * decode::blocks_per_sm);
  const std::int64_t key_bytes = bytes_of(Format::bf16, shape.key_elements());
  const std::int64_t query_bytes = bytes_of(Format::bf16, shape.query_elements());
  const Rotation rotation = rotate_past_cache(2 * key_bytes, device.l2_bytes);

  const Buffer queries(query_bytes, query_data.period());
  const Buffer caches(2 * key_bytes * rotation.copies, cache_data.period());
  const Buffer output(query_bytes);
  const Buffer partials(shape.batch * shape.heads * splits * sizeof(decode::Partial));
  const auto enqueue = [&](cudaStream_t stream, int call) {
    const std::int64_t cache = 2 * key_bytes * (call % rotation.copies);
    const decode::Step step{.queries = queries.at(),
                            .keys = caches.at(cache),
                            .values = caches.at(cache + key_bytes),
                            .output = output.at(),
                            .partials = static_cast<decode::Partial*>(partials.at()),
                            .kv_heads = static_cast<int>(shape.batch * shape.kv_heads),
                            .group = static_cast<int>(shape.heads / shape.kv_heads),
                            .kv_len = static_cast<int>(shape.kv_len),
                            .splits = splits};
    check(launch_decode(step, stream), "the attention kernel");
  };
  const double time_us = time_graph(rotation.calls, enqueue, [&] { output.poison(); });

  const Operand last_cache{cache_data, 2 * shape.key_elements() * (rotation.copies - 1)};
  output.verify_bf16(expect_attention(shape, {query_data}, last_cache, checked_heads));
  return time_us;
}

}  // namespace

void measure_attention(const DeviceInfo& device, Report& report) {
  const Pattern query_data(Format::bf16, 1);
  const Pattern cache_data(Format::bf16, 2);
  for (const AttentionShape& shape : attention_plan()) {
    report.record(case_of(shape),
                  [&] { return time_attention(device, shape, query_data, cache_data); });
  }
}

}  // namespace microbench
