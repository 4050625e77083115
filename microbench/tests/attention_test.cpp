#include "catch.hpp"
#include "host/plan.hpp"
#include "host/reference.hpp"
#include "tests/emulated_gpu.hpp"

// After the emulation, on which it builds.
#include "gpu/attention_kernel.cuh"

namespace microbench {
namespace {

std::vector<std::uint16_t> tensor(const Pattern& data, std::int64_t elements) {
  std::vector<std::uint16_t> codes(elements);
  for (std::int64_t index = 0; index < elements; ++index)
    codes[index] = encode_bf16(data.at(index));
  return codes;
}

TEST_CASE("the attention kernel's source agrees with the reference on an emulated GPU") {
  struct Run {
    AttentionShape shape;
    int splits;
  };
  const auto run = GENERATE(
      Run{{.batch = 1, .kv_len = 144, .heads = 8, .kv_heads = 1}, 1},  // Several tiles to a warp.
      Run{{.batch = 2, .kv_len = 48, .heads = 8, .kv_heads = 2}, 2},   // Idle warps; uneven splits.
      Run{{.batch = 1, .kv_len = 16, .heads = 2, .kv_heads = 2}, 2});  // No groups; an empty split.
  const AttentionShape& shape = run.shape;
  static const Pattern query_data(Format::bf16, 1);
  static const Pattern cache_data(Format::bf16, 2);
  const auto queries = tensor(query_data, shape.query_elements());
  const auto cache = tensor(cache_data, 2 * shape.key_elements());
  const auto heads = static_cast<int>(shape.batch * shape.heads);
  std::vector<std::uint16_t> output(queries.size(), 0xffff);
  std::vector<decode::Partial> partials(shape.batch * shape.heads * run.splits);
  const decode::Step step{.queries = queries.data(),
                          .keys = cache.data(),
                          .values = cache.data() + shape.key_elements(),
                          .output = output.data(),
                          .partials = partials.data(),
                          .kv_heads = static_cast<int>(shape.batch * shape.kv_heads),
                          .group = static_cast<int>(shape.heads / shape.kv_heads),
                          .kv_len = static_cast<int>(shape.kv_len),
                          .splits = run.splits};

  decode::launch(decode::attend_splits, {step.kv_heads, step.splits}, step);
  if (step.splits > 1) decode::launch(decode::merge_splits, {heads, 1}, step);

  const auto read = [&](std::int64_t index) { return decode_bf16(output.at(index)); };
  const std::vector<Expected> expected = expect_attention(shape, {query_data}, {cache_data}, heads);
  CHECK(expected.size() == output.size());
  CHECK_NOTHROW(verify(expected, read));
  CHECK_THROWS(verify(expect_attention(shape, {query_data, 1}, {cache_data}, heads), read));
}

TEST_CASE("every planned attention shape is one that the kernel takes") {
  for (const AttentionShape& shape : attention_plan()) {
    CHECK(shape.kv_len % decode::tile_tokens == 0);
    CHECK(shape.heads % shape.kv_heads == 0);
    CHECK(shape.heads / shape.kv_heads <= decode::max_group);
  }
}

TEST_CASE("contexts are split until the GPU is full, and no further") {
  // 8 KV heads on 400 resident blocks: 50 splits make one full wave.
  CHECK(context_splits({.batch = 1, .kv_len = 16000, .heads = 64, .kv_heads = 8}, 400) == 50);
  CHECK(context_splits({.batch = 50, .kv_len = 16000, .heads = 64, .kv_heads = 8}, 400) == 1);
  CHECK(context_splits({.batch = 1, .kv_len = 128, .heads = 8, .kv_heads = 1}, 400) == 2);
}

}  // namespace
}  // namespace microbench
