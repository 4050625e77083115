#include "host/formats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace microbench {
namespace {

constexpr std::int64_t period_words = 1'000'003;  // A prime.
constexpr std::int64_t period_bytes = 2 * period_words;

constexpr int tile_rows = 128;
constexpr int tile_blocks = 4;

/// A small float with subnormals and no infinity.
struct Minifloat {
  int mantissa_bits;
  int bias;
  int sign_bit;
  float largest;
};
constexpr Minifloat e4m3{.mantissa_bits = 3, .bias = 7, .sign_bit = 0x80, .largest = 448};
constexpr Minifloat e2m1{.mantissa_bits = 1, .bias = 1, .sign_bit = 0x8, .largest = 6};

std::uint8_t encode(const Minifloat& type, float value) {
  const float magnitude = std::min(std::abs(value), type.largest);
  const int exponent = std::max(std::ilogb(magnitude), 1 - type.bias);
  // The steps include the leading one, so a mantissa that rounds up carries into the exponent.
  const auto steps = std::lrint(std::ldexp(magnitude, type.mantissa_bits - exponent));
  const auto code = ((exponent + type.bias - 1) << type.mantissa_bits) + steps;
  return static_cast<std::uint8_t>(std::signbit(value) ? code | type.sign_bit : code);
}

float decode(const Minifloat& type, int code) {
  const int leading_one = 1 << type.mantissa_bits;
  const int exponent = (code & (type.sign_bit - 1)) >> type.mantissa_bits;
  const int steps = code % leading_one + (exponent > 0 ? leading_one : 0);
  const float magnitude =
      std::ldexp(static_cast<float>(steps), std::max(exponent, 1) - type.bias - type.mantissa_bits);
  return (code & type.sign_bit) != 0 ? -magnitude : magnitude;
}

/// Sixteen bits of random elements.
std::uint16_t random_word(Format format, std::uint64_t bits) {
  const auto uniform = [bits](int draw, float limit) {
    return limit * static_cast<std::int16_t>(bits >> (16 * draw)) / 32768;
  };
  if (format == Format::bf16) return encode_bf16(uniform(0, 2));
  if (format == Format::fp8) return encode_e4m3(uniform(0, 2)) | encode_e4m3(uniform(1, 2)) << 8;
  std::uint16_t word = 0;
  for (int draw = 0; draw < 4; ++draw) word |= encode_e2m1(uniform(draw, e2m1.largest)) << 4 * draw;
  return word;
}

}  // namespace

std::string_view name_of(Format format) {
  if (format == Format::bf16) return "bf16";
  return format == Format::fp8 ? "fp8" : "nvfp4";
}

std::int64_t bytes_of(Format format, std::int64_t elements) {
  if (format == Format::bf16) return 2 * elements;
  return format == Format::fp8 ? elements : ceil_div(elements, 2);
}

std::uint16_t encode_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<std::uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

std::uint8_t encode_e4m3(float value) { return encode(e4m3, value); }

std::uint8_t encode_e2m1(float value) { return encode(e2m1, value); }

float decode_bf16(std::uint16_t code) { return std::bit_cast<float>(std::uint32_t{code} << 16); }

float decode_e4m3(std::uint8_t code) {
  return (code & 0x7f) == 0x7f ? std::numeric_limits<float>::quiet_NaN() : decode(e4m3, code);
}

float decode_e2m1(std::uint8_t code) { return decode(e2m1, code); }

// SplitMix64, with each seed's stream 2^48 steps from the next.
std::uint64_t random_bits(std::uint64_t seed, std::int64_t index) {
  std::uint64_t bits = ((seed << 48) + static_cast<std::uint64_t>(index) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

Pattern::Pattern(Format format, std::uint64_t seed) : format_(format), period_(period_bytes) {
  for (std::int64_t index = 0; index < period_words; ++index) {
    const std::uint16_t word = random_word(format, random_bits(seed, index));
    period_[2 * index] = word & 0xff;
    period_[2 * index + 1] = word >> 8;
  }
}

float Pattern::at(std::int64_t index) const {
  if (format_ == Format::bf16) return decode_bf16(word_at(2 * index));
  if (format_ == Format::fp8) return decode_e4m3(byte_at(index));
  return decode_e2m1((byte_at(index / 2) >> (index % 2 * 4)) & 0xf);
}

std::uint32_t Pattern::checksum(std::int64_t offset, std::int64_t bytes) const {
  const auto sum = [&](std::int64_t length) {
    std::uint32_t total = 0;
    for (std::int64_t step = 0; step < length; step += 2) total += word_at(offset + step);
    return total;
  };
  const auto periods = static_cast<std::uint32_t>(bytes / period_bytes);
  return periods * sum(period_bytes) + sum(bytes % period_bytes);
}

std::uint8_t Pattern::byte_at(std::int64_t offset) const { return period_[offset % period_bytes]; }

std::uint16_t Pattern::word_at(std::int64_t offset) const {
  return byte_at(offset) | byte_at(offset + 1) << 8;
}

std::uint8_t block_scale(std::uint64_t seed, std::int64_t row, std::int64_t block) {
  constexpr int quarter = 0x28;
  constexpr int three_octaves = 24;
  return quarter + random_bits(seed, (row << 20) + block) % three_octaves;
}

std::int64_t tiled_offset(std::int64_t row, std::int64_t block, std::int64_t blocks) {
  const std::int64_t tile = row / tile_rows * ceil_div(blocks, tile_blocks) + block / tile_blocks;
  const std::int64_t outer = row % tile_rows;
  return tile * tile_rows * tile_blocks + outer % 32 * 16 + outer / 32 * 4 + block % tile_blocks;
}

std::vector<std::uint8_t> tiled_scales(std::uint64_t seed, std::int64_t rows, std::int64_t k) {
  const std::int64_t blocks = ceil_div(k, scale_block);
  const std::int64_t tiles = ceil_div(rows, tile_rows) * ceil_div(blocks, tile_blocks);
  std::vector<std::uint8_t> scales(tiles * tile_rows * tile_blocks);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t block = 0; block < blocks; ++block) {
      scales[tiled_offset(row, block, blocks)] = block_scale(seed, row, block);
    }
  }
  return scales;
}

}  // namespace microbench
