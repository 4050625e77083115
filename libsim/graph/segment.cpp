#include "graph/segment.hpp"

#include <array>
#include <bit>

namespace llmsim {
namespace {

double count(Tokens which, const Batch& batch) {
  switch (which) {
    case Tokens::decoding:
      return batch.decode_tokens();
    case Tokens::prompts:
      return batch.prompt_tokens();
    case Tokens::prompt_keys:
      return batch.prompts.count * (batch.prompts.cached + batch.prompts.queries);
    case Tokens::sampled:
      return batch.decode_tokens() + batch.prompts.count;
    case Tokens::worker:
      return batch.worker_tokens;
    default:
      return batch.tokens();
  }
}

struct CostOf {
  Tokens which;
  double tokens;
  const Batch* batch;
  const Device* device;

  Cost operator()(const Matmul& op) const { return matmul_cost(op, tokens, *device); }
  Cost operator()(const Elementwise& op) const { return elementwise_cost(op, tokens, *device); }
  Cost operator()(const RoutedExperts& op) const { return experts_cost(op, tokens, *device); }
  Cost operator()(const AttentionShape& op) const {
    return which == Tokens::decoding ? decode_attention_cost(op, batch->decoding, *device)
                                     : prefill_attention_cost(op, batch->prompts, *device);
  }
  Cost operator()(const Scan& op) const {
    return scan_cost(op, batch->decoding, batch->prompts, *device);
  }
  Cost operator()(const TokenCollective& op) const {
    return collective_cost(op.collective, tokens * op.per_token, *device);
  }
  Cost operator()(const TokenExchange& op) const {
    return exchange_cost(op.exchange, tokens * op.share, *device);
  }
};

struct Schedule {
  Time end;
  Time gpu_busy;
  Time fabric_busy;
};

Schedule schedule(const Segment& segment, const Batch& batch, const Device& device) {
  std::array<Time, Segment::capacity> ends;
  Time gpu_free;
  Time fabric_free;
  Schedule result;
  for (std::size_t i = 0; i < segment.operators.size(); ++i) {
    const Operator& op = segment.operators[i];
    const bool on_network = op.on_network();
    Time start = on_network ? fabric_free : gpu_free;
    for (std::uint32_t needs = segment.needs[i]; needs != 0; needs &= needs - 1) {
      start = std::max(start, ends[static_cast<std::size_t>(std::countr_zero(needs))]);
    }
    const Time time = operator_cost(op, batch, device).time;
    ends[i] = start + time;
    (on_network ? fabric_free : gpu_free) = ends[i];
    (on_network ? result.fabric_busy : result.gpu_busy) += time;
  }
  result.end = std::max(gpu_free, fabric_free);
  return result;
}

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
  const double tokens = count(op.tokens, batch);
  if (tokens <= 0) return {};
  return std::visit(CostOf{op.tokens, tokens, &batch, &device}, op.work);
}

Bytes Segment::weights() const {
  Bytes sum;
  for (const Operator& op : operators) sum += op.weights;
  return sum;
}

double Segment::parameters() const {
  double sum = 0;
  for (const Operator& op : operators) sum += op.parameters;
  return sum;
}

Time segment_time(const Segment& segment, const Batch& batch, const Device& device) {
  return schedule(segment, batch, device).end;
}

Batch half_of(Batch batch) {
  batch.decoding.count /= 2;
  batch.prompts = half_of(batch.prompts);
  batch.worker_tokens /= 2;
  return batch;
}

Time overlapped_segment_time(const Segment& segment, const Batch& batch, const Device& device) {
  const Schedule half = schedule(segment, half_of(batch), device);
  return 2 * (std::max(half.gpu_busy, half.fabric_busy) +
              device.serving.overlap_loss * std::min(half.gpu_busy, half.fabric_busy));
}

}  // namespace llmsim
