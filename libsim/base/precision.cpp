#include "llmsim/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <variant>

#include "base/names.hpp"
#include "base/precision.hpp"
#include "base/text.hpp"
#include "llmsim/error.hpp"
#include "llmsim/model.hpp"

namespace llmsim {
namespace {

constexpr int default_group = Format{}.group;

std::optional<Encoding> find_encoding(const std::string& word) {
  if (word == "fp16" || word == "float16" || word == "bfloat16") {
    return Encoding::bf16;
  }
  if (word == "fp4") {
    return Encoding::nvfp4;
  }
  const auto* const found = std::ranges::find(encoding_names, word, folded);
  if (found == encoding_names.end()) {
    return std::nullopt;
  }
  return static_cast<Encoding>(found - encoding_names.begin());
}

double bits_per_value(Format format) {
  const double group_scale = format.group > 0 ? 16.0 / format.group : 0;
  switch (format.encoding) {
    case Encoding::fp8:
    case Encoding::int8:
      return 8;
    case Encoding::fp8_block:
      return 8 + (32.0 / (128 * 128));
    case Encoding::mxfp8:
      return 8 + (8.0 / 32);
    case Encoding::fp6:
      return 6 + (8.0 / 32);
    case Encoding::nvfp4:
      return 4 + (8.0 / 16);
    case Encoding::mxfp4:
      return 4 + (8.0 / 32);
    case Encoding::int4:
      return 4 + group_scale;
    case Encoding::int3:
      return 3 + group_scale;
    case Encoding::int2:
      return 2 + group_scale;
    case Encoding::bf16:
      break;
  }
  return 16;
}

/// Whether asking for `asked` means the format that a checkpoint already `has`.
bool names_checkpoint(Format asked, Format has) {
  if (asked.encoding == Encoding::fp8 && has.encoding == Encoding::fp8_block) {
    return true;
  }
  return asked.encoding == has.encoding &&
         (asked.group == default_group || asked.group == has.group);
}

/// What `asked` means for the weights of this model.
Format weight_format(const Model& model, Format asked) {
  if (asked.encoding == Encoding::fp8 && model.block_scaled_fp8) {
    asked.encoding = Encoding::fp8_block;
  }
  return asked;
}

}  // namespace

Format parse_format(std::string_view text) {
  const std::string word = folded(text);
  const std::size_t mark = word.find('g');
  const std::optional<Encoding> encoding = find_encoding(word.substr(0, mark));
  if (!encoding) {
    throw InputError(
        fmt::format("unknown format {}; {}", in_quotes(text), suggestion(text, encoding_names)));
  }
  Format format{.encoding = *encoding};
  if (mark != std::string::npos) {
    const std::string written = lower_case(trimmed(text));
    const char* const last = std::to_address(written.end());
    const auto [rest, error] = std::from_chars(&written[written.find('g') + 1], last, format.group);
    if (!has_groups(*encoding) || error != std::errc() || rest != last || format.group < 0) {
      throw InputError(fmt::format(
          "unknown format {}; only int4, int3 and int2 take a group size, as in int4-g32",
          in_quotes(text)));
    }
  }
  return format;
}

std::string to_string(Format format) {
  const std::string_view name = encoding_names.at(static_cast<std::size_t>(format.encoding));
  if (has_groups(format.encoding) && format.group != default_group) {
    return fmt::format("{}-g{}", name, format.group);
  }
  return std::string(name);
}

Bytes value_size(Format format) { return bits_per_value(format) / 8 * byte; }

std::string to_string(Arithmetic arithmetic) {
  return std::string(arithmetic_names.at(static_cast<std::size_t>(arithmetic)));
}

Precision resolve_precision(const Model& model, const PrecisionChoice& choice) {
  const bool has_experts = std::ranges::any_of(model.blocks, [](const Block& block) {
    return std::holds_alternative<Experts>(block.feed_forward);
  });
  Precision precision = model.checkpoint;
  precision.mixed_dense = model.head_format.has_value();
  for (const Block& block : model.blocks) {
    const bool routed = std::holds_alternative<Experts>(block.feed_forward);
    if (block.mixer_format || block.shared_format) precision.mixed_dense = true;
    if (block.feed_forward_format)
      (routed ? precision.mixed_experts : precision.mixed_dense) = true;
  }
  if (choice.weights &&
      !names_checkpoint(*choice.weights, has_experts ? precision.experts : precision.mlp)) {
    const Format format = weight_format(model, *choice.weights);
    const bool below_8_bits = value_size({.encoding = format.encoding}) < 1 * byte;
    const bool wide_attention = has_experts && below_8_bits && !model.narrow_attention;
    precision.attention = wide_attention ? Format{} : format;
    precision.mlp = precision.shared_experts = precision.experts = format;
    precision.mixed_dense = precision.mixed_experts = false;
    precision.math.reset();  // It belonged to the weights that these replace.
  }
  if (choice.dense_weights) {
    precision.attention = precision.mlp = precision.shared_experts =
        weight_format(model, *choice.dense_weights);
    precision.mixed_dense = false;
  }
  if (choice.expert_weights && !names_checkpoint(*choice.expert_weights, precision.experts)) {
    precision.experts = weight_format(model, *choice.expert_weights);
    precision.mixed_experts = false;
  }
  precision.kv_cache = choice.kv_cache.value_or(precision.kv_cache);
  if (choice.math) {
    precision.math = choice.math;
  }
  return precision;
}

}  // namespace llmsim
