#include "host/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>
#include <stdexcept>

namespace microbench {
namespace {

constexpr int sampled_elements = 64;

/// The element at `index` that is the sum of `term(0)` to `term(count - 1)`.
template <typename Term>
Expected sum_of(std::int64_t index, std::int64_t count, const Term& term) {
  double sum = 0;
  double squares = 0;
  for (std::int64_t position = 0; position < count; ++position) {
    const double value = term(position);
    sum += value;
    squares += value * value;
  }
  return {.index = index, .value = sum, .spread = std::sqrt(squares)};
}

double scaled(const GemmShape& shape, const Operand& operand, std::int64_t row,
              std::int64_t column) {
  const double value = operand.at(row * shape.k + column);
  if (shape.format == Format::nvfp4) {
    return value * decode_e4m3(block_scale(operand.scale_seed, row, column / scale_block));
  }
  return shape.format == Format::fp8 ? value * fp8_scale : value;
}

/// The softmax of one query's scaled products with `tokens` keys.
std::vector<double> attention_weights(const Operand& query, const Operand& keys,
                                      std::int64_t tokens) {
  constexpr int dims = AttentionShape::head_dim;
  std::vector<double> weights(tokens);
  for (std::int64_t token = 0; token < tokens; ++token) {
    double product = 0;
    for (int dim = 0; dim < dims; ++dim) product += query.at(dim) * keys.at(token * dims + dim);
    weights[token] = std::exp(product / std::sqrt(dims));  // A pattern's values cannot overflow it.
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

Expected collective_element(const CollectiveShape& shape, const std::vector<Operand>& inputs,
                            int rank, std::int64_t index) {
  const std::int64_t share = shape.share();
  if (shape.op == Collective::all_gather) return {index, inputs[index / share].at(index % share)};
  if (shape.op == Collective::all_to_all) {
    return {index, inputs[index / share].at(rank * share + index % share)};
  }
  const std::int64_t source = shape.op == Collective::reduce_scatter ? rank * share + index : index;
  return sum_of(index, shape.gpus, [&](std::int64_t peer) { return inputs[peer].at(source); });
}

}  // namespace

std::vector<std::int64_t> sample_indices(std::int64_t size, int count) {
  std::vector<std::int64_t> indices(std::min<std::int64_t>(size, count));
  std::iota(indices.begin(), indices.end(), 0);
  if (size <= count) return indices;
  for (std::int64_t& index : indices) {
    if (index > 0) index = static_cast<std::int64_t>(random_bits(0, index) % size);
  }
  indices.back() = size - 1;
  return indices;
}

std::vector<Expected> expect_gemm(const GemmShape& shape, const Operand& activations,
                                  const Operand& weights) {
  std::vector<Expected> expected;
  for (const std::int64_t index : sample_indices(shape.m * shape.n, sampled_elements)) {
    expected.push_back(sum_of(index, shape.k, [&](std::int64_t column) {
      return scaled(shape, activations, index / shape.n, column) *
             scaled(shape, weights, index % shape.n, column);
    }));
  }
  return expected;
}

std::vector<Expected> expect_attention(const AttentionShape& shape, const Operand& queries,
                                       const Operand& cache, int heads) {
  constexpr int dims = AttentionShape::head_dim;
  std::vector<Expected> expected;
  for (const std::int64_t head : sample_indices(shape.batch * shape.heads, heads)) {
    const std::int64_t kv_head = head / (shape.heads / shape.kv_heads);
    const Operand query{queries.data, queries.start + head * dims};
    const Operand keys{cache.data, cache.start + kv_head * shape.kv_len * dims};
    const Operand values{cache.data, keys.start + shape.key_elements()};
    const std::vector<double> weights = attention_weights(query, keys, shape.kv_len);
    for (int dim = 0; dim < dims; ++dim) {
      expected.push_back(sum_of(head * dims + dim, shape.kv_len, [&](std::int64_t token) {
        return weights[token] * values.at(token * dims + dim);
      }));
    }
  }
  return expected;
}

std::vector<Expected> expect_collective(const CollectiveShape& shape,
                                        const std::vector<Operand>& inputs, int rank) {
  std::vector<Expected> expected;
  for (const std::int64_t index : sample_indices(shape.output_elements(), sampled_elements)) {
    expected.push_back(collective_element(shape, inputs, rank, index));
  }
  return expected;
}

std::vector<Expected> expect_copy(const Operand& source, std::int64_t elements) {
  std::vector<Expected> expected;
  for (const std::int64_t index : sample_indices(elements, sampled_elements)) {
    expected.push_back({index, source.at(index)});
  }
  return expected;
}

void verify(const std::vector<Expected>& expected, const std::function<float(std::int64_t)>& read) {
  for (const Expected& element : expected) {
    // BF16 rounds by up to 0.4%, and partial sums may pass through it several times. A wrong
    // operand is off by about one spread. An element with no spread is a copy.
    const double tolerance =
        element.spread == 0 ? 0 : 0.01 * std::abs(element.value) + 0.03 * element.spread;
    const float found = read(element.index);
    if (std::abs(found - element.value) <= tolerance) continue;
    std::ostringstream message;
    message << "element " << element.index << " is " << found << ", not " << element.value;
    throw std::runtime_error(message.str());
  }
}

}  // namespace microbench
