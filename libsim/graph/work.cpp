#include "graph/work.hpp"

namespace llmsim {
namespace {

struct CostOf {
  Tokens which;
  double tokens;
  const Batch* batch;
  const Device* device;

  Cost operator()(const Matmul& op) const { return matmul_cost(op, tokens, *device); }
  Cost operator()(const Elementwise& op) const { return elementwise_cost(op, tokens, *device); }
  Cost operator()(const RoutedExperts& op) const { return experts_cost(op, tokens, *device); }
  Cost operator()(const AttentionShape& op) const {
    const bool decodes = which != Tokens::prompts && batch->decoding.count > 0;
    const bool reads = which != Tokens::decoding && batch->prompts.count > 0;
    if (!reads) return decode_attention_cost(op, batch->decoding, *device);
    const Cost prefill = prefill_attention_cost(op, batch->prompts, *device);
    if (!decodes) return prefill;
    const Cost decode = decode_attention_cost(op, batch->decoding, *device);
    return {decode.time + prefill.time, decode.time > prefill.time ? decode.bound : prefill.bound};
  }
  Cost operator()(const Scan& op) const {
    return scan_cost(op, batch->decoding, batch->prompts, *device);
  }
  Cost operator()(const TokenCollective& op) const {
    return curve_of({op.kind, group_of(op)}, op.per_token, *device).at(tokens);
  }
  Cost operator()(const Exchange& op) const {
    return dispatched_curve(op, exchanges_eagerly(*batch, *device), *device).at(tokens * op.share);
  }
  Cost operator()(const Convolution& op) const { return convolution_cost(op, tokens, *device); }
  Cost operator()(const GroupNorm& op) const { return (*this)(as_stream(op)); }
  Cost operator()(const FullAttention& op) const {
    return full_attention_cost(op, tokens, *device);
  }
  Cost operator()(const Gather& op) const {
    const auto [gpu, fabric, host] = gather_cost(op, tokens, *device);
    return {gpu + fabric + host, gpu > fabric + host ? Bound::memory
                                 : host > fabric     ? Bound::host
                                                     : Bound::network};
  }
};

/// Counts the matrices and the cache of each kind of work that has any.
struct HeldBy {
  Operator* op;
  std::vector<Cache>* caches;

  void hold(double values, Bytes size) const {
    op->parameters += values;
    op->weights += values * size;
  }

  void operator()(const Matmul& work) const {
    if (!work.shared) hold(work.inputs * work.outputs, weight_size_of(work));
  }
  void operator()(const RoutedExperts& work) const {
    hold(work.local * work.matrices * work.hidden * work.width, weight_size_of(work));
  }
  void operator()(const AttentionShape& work) const {
    if (work.shared || op->tokens == Tokens::prompts) return;
    const Bytes key = work.cache.value_or(Bytes{});
    const bool ring = work.recent > 0;
    caches->push_back({.per_token = work.density * key,
                       .window = work.window.value_or(Cache{}.window) / work.density,
                       .ring = ring});
    if (ring) caches->push_back({.per_token = key, .window = work.recent, .ring = true});
  }
  void operator()(const Scan& work) const { caches->push_back({.state = work.state + work.kept}); }
  void operator()(const Convolution& work) const { hold(weight_count(work), weight_size_of(work)); }
  void operator()(const GroupNorm& work) const { hold(2 * work.channels, activation_size); }
  void operator()(const Gather& work) const {
    const double values = work.rows * work.width / work.ranks;
    if (!op->frozen) op->parameters += values;
    if (work.source != GatherSource::host) op->weights += values * work.value_size;
  }
  void operator()(const FullAttention& /*work*/) const {}
  void operator()(const Elementwise& /*work*/) const {}
  void operator()(const TokenCollective& /*work*/) const {}
  void operator()(const Exchange& /*work*/) const {}
};

Sequences half_of(Sequences sequences) {
  // A lone sequence is cut in two. The second half attends to the first, a quarter more on average.
  if (sequences.count >= 2 || sequences.queries < 2) {
    sequences.count /= 2;
  } else {
    sequences.cached += sequences.queries / 4;
    sequences.queries /= 2;
  }
  return sequences;
}

}  // namespace

Cost operator_cost(const Operator& op, const Batch& batch, const Device& device) {
  if (device.weights_only) return {op.weights / device.hbm, Bound::memory};
  const double tokens = token_count(op.tokens, batch);
  if (tokens <= 0) return {};
  return std::visit(CostOf{op.tokens, tokens, &batch, &device}, op.work);
}

// Searches spend most of their time here, and g++ would leave the visit a call.
[[gnu::flatten]] void time_kernels(std::span<const Kernel> kernels, const Batch& batch,
                                   const Device& device, std::span<double> seconds) {
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const Kernel& op = kernels[i];
    const double tokens = token_count(op.tokens, batch);
    seconds[i] =
        tokens > 0 ? std::visit(CostOf{op.tokens, tokens, &batch, &device}, op.work).time.in(second)
                   : 0;
  }
}

void count_holdings(Operator& op, std::vector<Cache>& caches) {
  op.parameters = op.vectors;
  op.weights = op.vectors * activation_size;
  std::visit(HeldBy{&op, &caches}, op.work);
}

Batch half_of(Batch batch) {
  batch.decoding.count /= 2;
  batch.prompts = half_of(batch.prompts);
  batch.worker_tokens /= 2;
  return batch;
}

}  // namespace llmsim
