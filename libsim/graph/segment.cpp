#include "graph/segment.hpp"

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

void time_operators(std::span<const Operator> operators, const Batch& batch, const Device& device,
                    std::span<double> seconds) {
  for (std::size_t i = 0; i < operators.size(); ++i) {
    const Operator& op = operators[i];
    const double tokens = count(op.tokens, batch);
    seconds[i] =
        tokens > 0 ? std::visit(CostOf{op.tokens, tokens, &batch, &device}, op.work).time.in(second)
                   : 0;
  }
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

Batch half_of(Batch batch) {
  batch.decoding.count /= 2;
  batch.prompts = half_of(batch.prompts);
  batch.worker_tokens /= 2;
  return batch;
}

}  // namespace llmsim
