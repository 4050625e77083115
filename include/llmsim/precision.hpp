#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "llmsim/units.hpp"

namespace llmsim {

/// How numbers are stored. FP16 costs what BF16 costs, and is read as `bf16`.
enum class Encoding : std::uint8_t {
  bf16,
  fp8,        ///< One scale a tensor or a channel, which is not counted.
  fp8_block,  ///< A 32-bit scale for each 128 x 128 tile.
  mxfp8,      ///< An 8-bit scale for each 32 values.
  int8,       ///< One scale a channel, which is not counted.
  fp6,        ///< An 8-bit scale for each 32 values.
  nvfp4,      ///< An 8-bit scale for each 16 values.
  mxfp4,      ///< An 8-bit scale for each 32 values.
  int4,       ///< A 16-bit scale for each `Format::group` values; computes in 16 bits.
  int3,       ///< As `int4`.
  int2,       ///< As `int4`.
};

/// An encoding with the size of its scale groups.
struct Format {
  Encoding encoding = Encoding::bf16;
  /// Values that share a scale, for `int4`, `int3` and `int2` alone. 0 is one scale a channel.
  int group = 128;

  friend bool operator==(const Format&, const Format&) = default;
};

/// Reads `bf16`, `fp16`, `fp8`, `fp8-block`, `mxfp8`, `int8`, `fp6`, `nvfp4`, `fp4` (NVFP4),
/// `mxfp4`, `int4` or `int4-g32`, in any letter case. Throws InputError otherwise.
[[nodiscard]] Format parse_format(std::string_view text);

/// The spelling that `parse_format` reads back.
[[nodiscard]] std::string to_string(Format format);

/// The size of one value, with its share of the scales.
[[nodiscard]] Bytes value_size(Format format);

/// The number types in which a GPU multiplies matrices.
enum class Arithmetic : std::uint8_t { bf16, int8, fp8, fp6, fp4 };

/// The name used in files and flags.
[[nodiscard]] std::string to_string(Arithmetic arithmetic);

/// The format of each part of a model. Routers and norms are always 16-bit.
struct Precision {
  Format attention;       ///< The projections of attention and of recurrent mixers.
  Format mlp;             ///< Dense feed-forward layers.
  Format shared_experts;  ///< Experts that every token passes through.
  Format experts;         ///< Routed experts.
  Format kv_cache;
  /// The narrowest arithmetic allowed. Empty lets each matrix compute in its own format.
  std::optional<Arithmetic> math;
  /// Some layers keep the checkpoint's own formats, which differ from those above.
  bool mixed_dense = false;
  bool mixed_experts = false;  ///< The same for routed experts.

  friend bool operator==(const Precision&, const Precision&) = default;
};

/// What a user asks for. Whatever is empty follows the model's checkpoint.
struct PrecisionChoice {
  /// The matrices that checkpoints of this format usually quantise. Below 8 bits, a model with
  /// experts keeps 16-bit attention unless `Model::narrow_attention` or `dense_weights` says
  /// otherwise.
  std::optional<Format> weights;
  std::optional<Format> dense_weights;   ///< Attention, dense feed-forwards and shared experts.
  std::optional<Format> expert_weights;  ///< Routed experts.
  std::optional<Format> kv_cache;
  std::optional<Arithmetic> math;

  friend bool operator==(const PrecisionChoice&, const PrecisionChoice&) = default;
};

}  // namespace llmsim
