#include "kernels/listed.hpp"

#include <cmath>

#include "kernels/attention.hpp"
#include "kernels/fabric.hpp"
#include "kernels/matmul.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

constexpr double listed_tile = 128;  // Outputs of a matmul, or keys of attention.

double whole_tiles(double count) { return listed_tile * std::ceil(count / listed_tile); }

}  // namespace

double multiply_adds(const Work& work) {
  if (const auto* op = std::get_if<Convolution>(&work)) return op->positions * weight_count(*op);
  const auto* op = std::get_if<FullAttention>(&work);
  return op == nullptr ? 0 : 2 * op->heads * op->head_dim * op->queries * op->keys;
}

Cost convolution_cost(const Convolution& op, double tokens, const Device& device) {
  if (op.kernel * op.stride * op.groups == 1) {
    return matmul_cost({op.inputs, op.outputs, op.encoding, op.weight_size}, tokens * op.positions,
                       device);
  }
  // An implicit matmul for each group. The cache serves the windows' overlap, so each input is read
  // once.
  const MatrixUnit& unit = device.unit(encoding_of(op));
  const MatmulConstants& c = unit.matmul;
  const Bytes operands = weight_count(op) * weight_size_of(op) +
                         tokens * (input_count(op) + op.positions * op.outputs) * activation_size;
  const Time memory = operands / (c.bandwidth_share * device.hbm);
  const double group = op.outputs / op.groups;
  const Flops work = 2 * tokens * multiply_adds(op) * whole_tiles(group) / group * flop;
  const Time compute = work / (c.flops_share * unit.peak);
  return labelled(c.floor + overlapped(memory, compute, c.unhidden), c.floor, memory, compute);
}

Cost full_attention_cost(const FullAttention& op, double tokens, const Device& device) {
  // Behind a full window, each query pays for the window and for one more tile of keys.
  const double window = std::max(1.0, whole_tiles(op.keys) - listed_tile);
  const AttentionShape shape{.heads = op.heads,
                             .kv_heads = op.heads * op.keys / op.queries,
                             .widths = 2 * op.head_dim,
                             .window = window};
  return prefill_attention_cost(shape, {tokens, op.queries, window}, device);
}

GatherCost gather_cost(const Gather& op, double tokens, const Device& device) {
  const Bytes read = tokens * op.lookups * op.width * op.value_size;
  const Bytes written = tokens * op.sums.value_or(op.lookups) * op.width * activation_size;
  GatherCost cost{.gpu = stream_cost(read + written, device.serving.small_kernel, device).time};
  if (op.source == GatherSource::host) {
    const Bandwidth link = device.tiers.front().bandwidth;
    if (link <= Bandwidth{})
      throw InputError("system.host_cache: is required for a table that is kept on the host");
    cost.host = read / link;
  }
  // Every GPU of a server reads its host's memory, and sums are made where the rows are.
  if (op.ranks > (op.source == GatherSource::host ? device.gpus_per_node : 1)) {
    const Collective exchange{CollectiveKind::all_to_all, {op.ranks, op.domains}};
    cost.fabric = collective_cost(exchange, op.sums ? written : read, device).time;
  }
  return cost;
}

}  // namespace llmsim
