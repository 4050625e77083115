#include "kernels/matmul.hpp"

#include <cmath>

namespace llmsim {
namespace {

constexpr double tile = 128;  // Each SM computes a tile of 128 outputs by 64 or 128 tokens.

/// The output elements that the SMs pay for: whole tiles, and part of an unfilled last wave.
double padded_outputs(const Matmul& op, double tokens, const Device& device, double lost_wave) {
  const double columns = std::ceil(op.outputs / tile) * tile;
  if (device.mean_batches) {
    const double rows = std::max(tile / 2, tokens + tile / 4);
    const double wave = device.sms * tile * std::min(rows, tile);
    const double area = rows * columns;
    return area + lost_wave * std::max(wave - area, wave / 2);
  }
  const double tile_rows = tokens <= tile / 2 ? tile / 2 : tile;
  const double wave = device.sms * tile * tile_rows;
  const double area = std::ceil(tokens / tile_rows) * tile_rows * columns;
  return area + lost_wave * (std::ceil(area / wave) * wave - area);
}

}  // namespace

Cost matmul_cost(const Matmul& op, double tokens, const Device& device) {
  const MatrixUnit& unit = device.unit(encoding_of(op));
  const MatmulConstants& c = unit.matmul;

  const Bytes operands = op.inputs * op.outputs * weight_size_of(op) +
                         tokens * (op.inputs + op.outputs) * activation_size;
  const Time memory = operands / (c.bandwidth_share * device.hbm);
  const Flops work = 2 * op.inputs * padded_outputs(op, tokens, device, c.lost_wave) * flop;
  const Time compute = work / (c.flops_share * unit.peak);

  const Time latency = c.floor + c.serial_walk * (op.inputs / 1024);
  const Bytes exposed = tokens * (c.input_passes * op.inputs + c.output_passes * op.outputs) * byte;
  return labelled(latency + exposed / device.hbm + overlapped(memory, compute, c.unhidden), latency,
                  memory, compute);
}

Cost stream_cost(Bytes traffic, Time latency, const Device& device) {
  const Time memory = traffic / (device.copy.hbm_share * device.hbm);
  return labelled(latency + memory, latency, memory, {});
}

Cost elementwise_cost(const Elementwise& op, double tokens, const Device& device) {
  return stream_cost(tokens * op.traffic, op.kernels * device.serving.small_kernel, device);
}

}  // namespace llmsim
