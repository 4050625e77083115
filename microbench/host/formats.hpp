#pragma once

// The number formats of the operands, and the random data stored in them.

#include <cstdint>
#include <string_view>
#include <vector>

namespace microbench {

/// How a GEMM's operands are stored: BF16, E4M3, or E2M1 with an E4M3 scale for each block.
enum class Format : std::uint8_t { bf16, fp8, nvfp4 };

/// The format's name in a table.
[[nodiscard]] std::string_view name_of(Format format);

/// The bytes that `elements` take, without scales.
[[nodiscard]] std::int64_t bytes_of(Format format, std::int64_t elements);

/// The quotient, rounded up.
[[nodiscard]] constexpr std::int64_t ceil_div(std::int64_t total, std::int64_t step) {
  return (total + step - 1) / step;
}

/// Each encoder rounds a finite value to the nearest code, ties to even. E4M3 and E2M1 saturate.
[[nodiscard]] std::uint16_t encode_bf16(float value);
[[nodiscard]] std::uint8_t encode_e4m3(float value);
[[nodiscard]] std::uint8_t encode_e2m1(float value);

/// Each decoder is exact.
[[nodiscard]] float decode_bf16(std::uint16_t code);
[[nodiscard]] float decode_e4m3(std::uint8_t code);
[[nodiscard]] float decode_e2m1(std::uint8_t code);

/// Random bits that depend only on the arguments.
[[nodiscard]] std::uint64_t random_bits(std::uint64_t seed, std::int64_t index);

/// An endless array of random values, which repeats after a period. One period fills gigabytes of
/// GPU memory by copying, and the host knows any element without reading it back. The period's
/// length in bytes has a large prime factor, so no two rows of a matrix are alike.
class Pattern {
 public:
  /// Values are uniform within 2 of zero, or for NVFP4 within its whole range.
  Pattern(Format format, std::uint64_t seed);

  /// The element at any index from 0, without its scale.
  [[nodiscard]] float at(std::int64_t index) const;

  /// The sum, modulo 2^32, of the 16-bit words in `bytes` from `offset`. Both must be even.
  [[nodiscard]] std::uint32_t checksum(std::int64_t offset, std::int64_t bytes) const;

  /// One period as the GPU stores it: little-endian, with the first E2M1 in a byte's low half.
  [[nodiscard]] const std::vector<std::uint8_t>& period() const { return period_; }

 private:
  [[nodiscard]] std::uint8_t byte_at(std::int64_t offset) const;
  [[nodiscard]] std::uint16_t word_at(std::int64_t offset) const;

  Format format_;
  std::vector<std::uint8_t> period_;
};

/// The elements along k that share one NVFP4 scale.
inline constexpr int scale_block = 16;

/// The E4M3 scale, from 0.25 to 1.875, of one block in one row of an NVFP4 operand.
[[nodiscard]] std::uint8_t block_scale(std::uint64_t seed, std::int64_t row, std::int64_t block);

/// Where cuBLASLt expects a scale, given the `blocks` in a row: "1D Block Scaling Factors Layout"
/// in its manual. Tiles of 128 rows by 4 blocks lie in row-major order.
[[nodiscard]] std::int64_t tiled_offset(std::int64_t row, std::int64_t block, std::int64_t blocks);

/// The scales of a [rows, k] operand in that layout, padded to whole tiles with zeros.
[[nodiscard]] std::vector<std::uint8_t> tiled_scales(std::uint64_t seed, std::int64_t rows,
                                                     std::int64_t k);

}  // namespace microbench
