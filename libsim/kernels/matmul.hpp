#pragma once

#include <algorithm>

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

/// Each SM computes a tile of 128 outputs by 64 or 128 tokens.
inline constexpr double matmul_tile = 128;

/// One matrix on one device, for any number of tokens.
struct MatmulCurve {
  Line memory;
  Line waiting;  ///< The launch, and the passes over activations that nothing hides.
  Time per_output;
  double columns = 0;     ///< Of whole tiles.
  double wave_width = 0;  ///< The columns that all SMs compute at once.
  double lost_wave = 0;
  double unhidden = 0;

  /// The outputs that the SMs pay for, if `tokens` is a mean: whole tiles, and part of an unfilled
  /// last wave.
  [[nodiscard]] double mean_outputs(double tokens) const {
    const double rows = std::max(matmul_tile / 2, tokens + matmul_tile / 4);
    const double wave = wave_width * std::min(rows, matmul_tile);
    const double area = rows * columns;
    return area + lost_wave * std::max(wave - area, wave / 2);
  }

  [[nodiscard]] Cost at(double tokens, double outputs) const {
    const Time reading = memory.at(tokens);
    const Time compute = outputs * per_output;
    return labelled(waiting.at(tokens) + overlapped(reading, compute, unhidden), waiting.fixed,
                    reading, compute);
  }
};

[[nodiscard]] MatmulCurve curve_of(const Matmul& op, const Device& device);

[[nodiscard]] Cost matmul_cost(const Matmul& op, double tokens, const Device& device);

/// Reading and writing `traffic` in HBM, after a wait.
[[nodiscard]] Cost stream_cost(Bytes traffic, Time latency, const Device& device);

[[nodiscard]] Line curve_of(const Elementwise& op, const Device& device);

[[nodiscard]] Cost elementwise_cost(const Elementwise& op, double tokens, const Device& device);

}  // namespace llmsim
