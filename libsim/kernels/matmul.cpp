#include "kernels/matmul.hpp"

#include <cmath>

namespace llmsim {
namespace {

/// As `MatmulCurve::mean_outputs`, for exactly these tokens.
double exact_outputs(const MatmulCurve& curve, double tokens) {
  const double tile_rows = tokens <= matmul_tile / 2 ? matmul_tile / 2 : matmul_tile;
  const double wave = curve.wave_width * tile_rows;
  const double area = std::ceil(tokens / tile_rows) * tile_rows * curve.columns;
  return area + curve.lost_wave * (std::ceil(area / wave) * wave - area);
}

Time streamed(Bytes traffic, const Device& device) {
  return traffic / (device.copy.hbm_share * device.hbm);
}

}  // namespace

MatmulCurve curve_of(const Matmul& op, const Device& device) {
  const MatrixUnit& unit = device.unit(encoding_of(op));
  const MatmulConstants& c = unit.matmul;
  const Bandwidth bandwidth = c.bandwidth_share * device.hbm;
  const Bytes exposed = (c.input_passes * op.inputs + c.output_passes * op.outputs) * byte;
  return {.memory = {op.inputs * op.outputs * weight_size_of(op) / bandwidth,
                     (op.inputs + op.outputs) * activation_size / bandwidth},
          .waiting = {c.floor + c.serial_walk * (op.inputs / 1024), exposed / device.hbm},
          .per_output = 2 * op.inputs * flop / (c.flops_share * unit.peak),
          .columns = std::ceil(op.outputs / matmul_tile) * matmul_tile,
          .wave_width = device.sms * matmul_tile,
          .lost_wave = c.lost_wave,
          .unhidden = c.unhidden};
}

Cost matmul_cost(const Matmul& op, double tokens, const Device& device) {
  const MatmulCurve curve = curve_of(op, device);
  return curve.at(tokens,
                  device.mean_batches ? curve.mean_outputs(tokens) : exact_outputs(curve, tokens));
}

Cost stream_cost(Bytes traffic, Time latency, const Device& device) {
  const Time memory = streamed(traffic, device);
  return labelled(latency + memory, latency, memory, {});
}

Line curve_of(const Elementwise& op, const Device& device) {
  return {op.kernels * device.serving.small_kernel, streamed(op.traffic, device)};
}

Cost elementwise_cost(const Elementwise& op, double tokens, const Device& device) {
  const Line line = curve_of(op, device);
  return labelled(line.at(tokens), line.fixed, tokens * line.each, {});
}

}  // namespace llmsim
