#include "kernels/attention.hpp"

#include <cmath>

namespace llmsim {
namespace {

constexpr double query_tile = 128;
constexpr double instruction_rows = 16;  // A tensor-core instruction multiplies 16 query rows.
constexpr double block_rows = 64;        // A decode thread block serves up to 64 of them.

// A prefill kernel waits on its longest tile and on the total work alike: a 3-norm of the two.
constexpr double tail_unhidden = 0.26;

const AttentionUnit& unit_for(const AttentionShape& shape, const Device& device) {
  return shape.latent ? device.latent_attention : device.grouped_attention;
}

/// The keys that a query sees at this position. A chunk is half full on average.
double visible_keys(const AttentionShape& shape, double position) {
  return std::min(shape.density * position, key_limit(shape) * (shape.chunked ? 0.5 : 1)) +
         std::min(position, shape.recent);
}

/// The same summed over `length` queries, which see up to `window` keys, and `later` once past it.
double summed_keys(double length, double window, double later) {
  if (length <= window) return length * (length + 1) / 2;
  return window * (window + 1) / 2 + (length - window) * later;
}

}  // namespace

double visible_pairs(const AttentionShape& shape, double length) {
  const double span = key_limit(shape) / shape.density;
  return shape.density * summed_keys(length, span, shape.chunked ? span / 2 : span) +
         summed_keys(length, shape.recent, shape.recent);
}

Cost decode_attention_cost(const AttentionShape& shape, const Sequences& batch,
                           const Device& device) {
  const AttentionUnit& unit = unit_for(shape, device);
  const DecodeConstants& c = unit.decode;
  const double keys = visible_keys(shape, batch.cached + batch.queries);
  // The queries that share a KV head, drafted tokens included, read its cache once.
  const double rows = batch.queries * shape.heads / shape.kv_heads;
  const double caches = batch.count * shape.kv_heads;

  const Bytes traffic = batch.count * keys * shape.cache.value_or(Bytes{}) +
                        caches * rows * shape.widths * activation_size;
  const Time memory = traffic / (c.bandwidth_share * device.hbm);
  const double padded_rows = instruction_rows * std::ceil(rows / instruction_rows);
  const Time compute =
      2 * caches * padded_rows * keys * shape.widths * flop / (c.flops_share * unit.decode_peak);

  const Time latency = c.floor + c.serial_scan * (std::min(keys, c.split_length) / 1024);
  const Time blocks = c.block_time * (caches * std::ceil(rows / block_rows) / device.sms);
  return labelled(latency + blocks + overlapped(memory, compute, c.unhidden), latency, memory,
                  compute);
}

Cost prefill_attention_cost(const AttentionShape& shape, const Sequences& batch,
                            const Device& device) {
  const AttentionUnit& unit = unit_for(shape, device);
  const PrefillConstants& c = unit.prefill;
  const double length = batch.cached + batch.queries;

  // Tiles on the diagonal, and on a window's far edge, are computed whole and then masked.
  const double keys = shape.density * length;
  const double masked = batch.queries * (keys > key_limit(shape) ? query_tile : query_tile / 2);
  const double pairs = visible_pairs(shape, length) - visible_pairs(shape, batch.cached) + masked;
  const Time pair_time = 2 * shape.widths * flop / (c.flops_share * unit.prefill_peak) +
                         c.softmax_time / (query_tile * query_tile * device.sms);
  const Time compute = batch.count * shape.heads * pairs * pair_time;
  const Time longest_tile = c.critical_path * query_tile *
                            (std::min(keys, key_limit(shape)) + std::min(length, shape.recent)) *
                            device.sms * pair_time;

  const Bytes traffic =
      batch.count *
      (batch.queries * shape.widths * (shape.heads + shape.kv_heads) * activation_size +
       visible_keys(shape, batch.cached) * shape.cache.value_or(Bytes{}));
  const Time memory = traffic / (c.bandwidth_share * device.hbm);

  const double tiles = device.mean_batches ? batch.queries / query_tile + 0.5
                                           : std::ceil(batch.queries / query_tile);
  const Time blocks = c.block_time * (batch.count * shape.heads * tiles / device.sms);
  return labelled(c.floor + memory + blocks + overlapped(compute, longest_tile, tail_unhidden),
                  c.floor, memory, compute);
}

Cost scan_cost(const Scan& op, const Sequences& decoding, const Sequences& prompts,
               const Device& device) {
  // No table times these kernels. They are given grouped attention's floors and bandwidth share.
  const AttentionUnit& unit = device.grouped_attention;
  const Time latency = (decoding.count > 0 ? unit.decode.floor : Time{}) +
                       (prompts.count > 0 ? unit.prefill.floor : Time{});
  // The state is read once, and written for each token that might be the last one accepted.
  const double passes = decoding.count * (1 + decoding.queries) + 2 * prompts.count;
  const Time memory = passes * op.state / (unit.decode.bandwidth_share * device.hbm);
  const Time compute = prompts.count * prompts.queries * op.work /
                       (device.serving.scan_flops_share * device.unit(Encoding::bf16).peak);
  return labelled(latency + memory + compute, latency, memory, compute);
}

}  // namespace llmsim
