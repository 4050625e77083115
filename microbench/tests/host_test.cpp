#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <limits>
#include <set>
#include <sstream>

#include "catch.hpp"
#include "host/arguments.hpp"
#include "host/formats.hpp"
#include "host/plan.hpp"
#include "host/reference.hpp"
#include "host/report.hpp"
#include "specs_scratch.hpp"

namespace microbench {
namespace {

using llmsim::test::Scratch;

constexpr std::int64_t mib = 1 << 20;

std::string text_of(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE("narrow floats have the values that the OCP formats define") {
  const std::vector<float> e2m1{0, 0.5, 1, 1.5, 2, 3, 4, 6};
  for (std::uint8_t code = 0; code < 8; ++code) {
    CHECK(decode_e2m1(code) == e2m1[code]);
    CHECK(decode_e2m1(code | 8) == -e2m1[code]);
  }
  CHECK(decode_e4m3(0x01) == 1.0F / 512);
  CHECK(decode_e4m3(0x08) == 1.0F / 64);
  CHECK(decode_e4m3(0xb8) == -1);
  CHECK(decode_e4m3(0x7e) == 448);
  CHECK(std::isnan(decode_e4m3(0x7f)));
  CHECK(decode_bf16(0xc049) == -3.140625F);
}

TEST_CASE("encoders invert decoders, round ties to even and saturate") {
  for (int code = 0; code < 16; ++code) CHECK(encode_e2m1(decode_e2m1(code)) == code);
  for (int code = 0; code < 256; ++code) {
    if (code % 128 != 127) CHECK(encode_e4m3(decode_e4m3(code)) == code);
  }
  CHECK(decode_e2m1(encode_e2m1(2.5)) == 2);
  CHECK(decode_e2m1(encode_e2m1(3.5)) == 4);
  CHECK(decode_e2m1(encode_e2m1(-100)) == -6);
  CHECK(decode_e4m3(encode_e4m3(1000)) == 448);
  CHECK(encode_bf16(1 + 1.0F / 256) == 0x3f80);
  CHECK(encode_bf16(1 + 3.0F / 256) == 0x3f82);
}

TEST_CASE("a pattern is random, repeats, and is stored as the GPU reads it") {
  const Pattern data(Format::nvfp4, 1);
  const std::vector<std::uint8_t>& bytes = data.period();
  CHECK(std::set(bytes.begin(), bytes.begin() + 50'000).size() == 256);
  for (std::int64_t byte = 0; byte < 8; ++byte) {
    CHECK(data.at(2 * byte) == decode_e2m1(bytes[byte] % 16));
    CHECK(data.at(2 * (byte + 5000 * std::ssize(bytes)) + 1) == decode_e2m1(bytes[byte] / 16));
  }

  std::uint32_t sum = 0;
  const std::int64_t length = 2 * std::ssize(bytes) + 1000;
  for (std::int64_t byte = 64; byte < 64 + length; ++byte) {
    sum += bytes[byte % bytes.size()] << 8 * (byte % 2);
  }
  CHECK(data.checksum(64, length) == sum);
}

TEST_CASE("block scales lie in cuBLASLt's tiles") {
  // The manual's inverse, from an offset in a tile back to its row and block.
  for (int offset = 0; offset < 512; ++offset) {
    CHECK(tiled_offset(offset % 16 / 4 * 32 + offset / 16, offset % 4, 4) == offset);
  }
  // The manual's offset of a tile: (its first block + its row of tiles x blocks in a row) x 128.
  CHECK(tiled_offset(256, 4, 12) == 3584);  // (4 + 2 x 12) x 128

  const std::vector<std::uint8_t> scales = tiled_scales(7, 130, 96);  // Six blocks a row.
  CHECK(scales.size() == 2048);
  CHECK(std::ranges::count(scales, 0) == 2048 - 130 * 6);
  CHECK(scales[3 * 512 + 16 + 1] == block_scale(7, 129, 5));
}

TEST_CASE("every planned shape meets its library's rules") {
  CHECK(gemm_formats(80) == std::vector{Format::bf16});
  CHECK(gemm_formats(90) == std::vector{Format::bf16, Format::fp8});
  CHECK(gemm_formats(103).back() == Format::nvfp4);
  for (const GemmShape& shape : gemm_plan(Format::nvfp4)) {
    CHECK(bytes_of(shape.format, shape.k) % 16 == 0);
    CHECK(bytes_of(Format::bf16, shape.n) % 16 == 0);
    CHECK(bytes_of(shape.format, shape.n * shape.k) % 256 == 0);  // Aligns every copy.
  }
  for (const std::int64_t bytes : copy_plan()) CHECK(bytes % 16 == 0);
  CHECK(group_sizes(1).empty());
  CHECK(group_sizes(6) == std::vector{2, 4});
  for (const CollectiveShape& shape : collective_plan(16)) {
    CHECK(shape.share() * 16 == shape.elements);
    CHECK(bytes_of(Format::bf16, shape.elements) <= largest_collective_bytes);
  }
}

TEST_CASE("twice the L2 cache is read between two uses of a copy") {
  const std::int64_t bytes = GENERATE(mib / 2, 7 * mib, 50 * mib, 4096 * mib);
  const Rotation rotation = rotate_past_cache(bytes, 50 * mib);
  CHECK((rotation.copies - 1) * bytes >= 100 * mib);
  CHECK((rotation.copies - 2) * bytes < 100 * mib);
  CHECK(rotation.calls % rotation.copies == 0);
  CHECK(rotation.calls >= 8);
}

TEST_CASE("slow cases get fewer samples, and a median ignores an outlier") {
  CHECK(sample_count(0) == 200);
  CHECK(sample_count(10'000) == 15);
  CHECK(sample_count(1e7) == 5);
  CHECK(median({900, 1, 2}) == 2);
  CHECK(median({4, 1, 900, 2}) == 3);
}

TEST_CASE("the GEMM reference multiplies rows by rows, with their scales") {
  const Pattern fp8(Format::fp8, 1);
  const auto small = expect_gemm({Format::fp8, 2, 3, 2}, {fp8}, {fp8, 100});
  REQUIRE(small.size() == 6);
  // Element 5 is row 1 of the activations times row 2 of the weights.
  CHECK(small[5].value == (fp8.at(2) * fp8.at(104) + fp8.at(3) * fp8.at(105)) / 4);

  const Pattern fp4(Format::nvfp4, 1);
  double sum = 0;
  for (int k = 0; k < 32; ++k) {
    sum += fp4.at(k) * decode_e4m3(block_scale(3, 0, k / 16)) * fp4.at(132 + k) *
           decode_e4m3(block_scale(4, 1, k / 16));
  }
  CHECK(expect_gemm({Format::nvfp4, 1, 2, 32}, {fp4, 0, 3}, {fp4, 100, 4})[1].value == sum);
}

TEST_CASE("the collective references follow NCCL's definitions") {
  const Pattern data(Format::bf16, 1);
  const auto on_rank_1 = [&](Collective op) {
    std::vector<double> values;
    for (const Expected& element : expect_collective({op, 2, 2}, {{data, 0}, {data, 10}}, 1)) {
      values.push_back(element.value);
    }
    return values;
  };
  const double a0 = data.at(0), a1 = data.at(1), b0 = data.at(10), b1 = data.at(11);
  CHECK(on_rank_1(Collective::all_reduce) == std::vector{a0 + b0, a1 + b1});
  CHECK(on_rank_1(Collective::all_gather) == std::vector{a0, b0});
  CHECK(on_rank_1(Collective::reduce_scatter) == std::vector{a1 + b1});
  CHECK(on_rank_1(Collective::all_to_all) == std::vector{a1, b1});
}

TEST_CASE("a check samples both ends, allows rounding and nothing more") {
  const std::vector<std::int64_t> indices = sample_indices(1'000'000, 64);
  CHECK(std::ranges::min(indices) == 0);
  CHECK(std::ranges::max(indices) == 999'999);
  CHECK(std::set(indices.begin(), indices.end()).size() == 64);

  const auto check = [](float found, double spread) {
    verify({{.index = 7, .value = 100, .spread = spread}}, [&](std::int64_t) { return found; });
  };
  CHECK_NOTHROW(check(100.5, 50));
  CHECK_THROWS_WITH(check(104, 50), "element 7 is 104, not 100");
  CHECK_THROWS(check(std::numeric_limits<float>::quiet_NaN(), 50));
  CHECK_THROWS(check(100.5, 0));
}

TEST_CASE("a report writes the tables that validate reads") {
  const Scratch scratch;
  std::ostringstream log;
  Report report("my \"own\", file.yaml", log);
  const auto time = [] { return 12.5; };
  report.record(case_of(GemmShape{Format::fp8, 1, 2, 3}), time);
  report.record(case_of(AttentionShape{1, 1024, 32, 8}), time);
  report.record(case_of(CollectiveShape{Collective::all_gather, 4, 2048}), time);
  report.record(copy_case("launch", 0), time);

  CHECK(report.write(scratch.folder()).size() == 4);

  const auto table = [](const std::string& name, const std::string& head, const std::string& row) {
    return "case_id,system,engine," + head + ",measured_us\n" + name +
           R"(-1,"my ""own"", file.yaml",,)" + row + ",12.5\n";
  };
  CHECK(text_of(scratch.folder() / "gemm.csv") ==
        table("gemm", "dtype,m,n,k,quantises_input", "fp8,1,2,3,false"));
  CHECK(text_of(scratch.folder() / "attention.csv") ==
        table("attention",
              "phase,kind,dtype,kv_cache,batch,query_len,kv_len,heads,kv_heads,head_dim,window",
              "decode,gqa,bf16,bf16,1,1,1024,32,8,128,0"));
  CHECK(text_of(scratch.folder() / "collectives.csv") ==
        table("collectives",
              "op,library,gpus,nodes,nvlink_domains,network,nic_gbps,tokens,bytes,source",
              "all_gather,nccl,4,1,1,none,0,0,4096,llmsim-microbench"));
  CHECK(text_of(scratch.folder() / "copy.csv") == table("copy", "op,bytes", "launch,0"));
  CHECK_THAT(device_csv({"A, B", 8, 4, 132, 103, 2, "13.0", "12.8", "12.8.4", ""}),
             ContainsSubstring("\n\"A, B\",8,4,132,10.3,2,13.0,12.8,12.8.4,\n"));
}

TEST_CASE("a case that fails or cannot run is logged and has no row") {
  const Scratch scratch;
  std::ostringstream log;
  Report report("", log);
  report.record(copy_case("hbm_read", 1), []() -> double { throw std::runtime_error("wrong"); });
  report.record(copy_case("hbm_read", 2), []() -> double { throw Unsupported("no memory"); });
  report.record(copy_case("hbm_read", 3), [] { return 0.0; });

  CHECK(report.write(scratch.folder()).empty());
  CHECK(std::filesystem::is_empty(scratch.folder()));
  CHECK(report.summary() == "0 measured, 1 skipped, 2 failed");
  CHECK_THAT(log.str(), ContainsSubstring("FAILED copy hbm_read,1: wrong\n"));
  CHECK_THAT(log.str(), ContainsSubstring("skipped copy hbm_read,2: no memory\n"));
}

TEST_CASE("a table is replaced whole, and a failed write leaves no draft") {
  const Scratch scratch;
  const std::filesystem::path table = scratch.write("taken/table.csv", "old and longer");
  write_atomically(table, "new");
  CHECK(text_of(table) == "new");
  CHECK_THROWS_WITH(write_atomically(table.parent_path(), ""), ContainsSubstring("cannot write"));
  CHECK_THROWS(write_atomically(scratch.folder() / "absent" / "table.csv", ""));
  CHECK(std::distance(std::filesystem::recursive_directory_iterator(scratch.folder()), {}) == 2);
}

TEST_CASE("the microbenchmarks' arguments are read, or refused by name") {
  const Arguments arguments = parse_arguments({"--system=a=b", "--output", "out"});
  CHECK(arguments.job == Arguments::Job::measure);
  CHECK(arguments.output == "out");
  CHECK(arguments.system == "a=b");
  CHECK(parse_arguments({"--device"}).job == Arguments::Job::describe_device);
  CHECK(parse_arguments({"--help"}).job == Arguments::Job::help);

  CHECK_THROWS_WITH(parse_arguments({}), ContainsSubstring("--output DIR is required"));
  CHECK_THROWS_WITH(parse_arguments({"--output", "--device"}), "--output needs a value");
  CHECK_THROWS_WITH(parse_arguments({"--output=a", "--output=b"}), "--output is given twice");
  CHECK_THROWS_WITH(parse_arguments({"--out=a"}), ContainsSubstring("'--out=a' is not --output"));
  CHECK_THROWS(parse_arguments({"--device", "--output=a"}));
}

}  // namespace
}  // namespace microbench
