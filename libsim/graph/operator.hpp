#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "kernels/attention.hpp"
#include "kernels/experts.hpp"
#include "kernels/fabric.hpp"
#include "kernels/matmul.hpp"

namespace llmsim {

/// The tokens of one step. Attention ranks run in lockstep, so the busiest one sets the pace.
struct Batch {
  Sequences decoding;        ///< On the busiest attention rank.
  Sequences prompts;         ///< The same.
  double worker_tokens = 0;  ///< Over all attention ranks: what the experts see.

  [[nodiscard]] double decode_tokens() const { return decoding.count * decoding.queries; }
  [[nodiscard]] double prompt_tokens() const { return prompts.count * prompts.queries; }
  [[nodiscard]] double tokens() const { return decode_tokens() + prompt_tokens(); }

  friend bool operator==(const Batch&, const Batch&) = default;
};

/// Which tokens of a batch an operator works on.
enum class Tokens : std::uint8_t {
  all,
  decoding,
  prompts,
  prompt_keys,  ///< The prompts' tokens, and the cached ones before them.
  sampled,      ///< Those whose logits are needed.
  worker,
};

/// Where in a block an operator sits. What is outside both halves works on whole hidden states.
enum class Part : std::uint8_t { residual, mixer, feed_forward };

/// A collective on a slice of every token.
struct TokenCollective {
  Collective collective;
  Bytes per_token;

  friend bool operator==(const TokenCollective&, const TokenCollective&) = default;
};

/// An exchange in which each GPU sends its share of the tokens of its tensor-parallel group.
struct TokenExchange {
  Exchange exchange;
  double share = 1;

  friend bool operator==(const TokenExchange&, const TokenExchange&) = default;
};

using Work = std::variant<Matmul, Elementwise, AttentionShape, Scan, RoutedExperts, TokenCollective,
                          TokenExchange>;

/// One node of the cost graph: what one GPU does, and the weights that it holds for it.
struct Operator {
  std::string_view name;  ///< A literal.
  Work work;
  Tokens tokens = Tokens::all;
  double parameters = 0;
  Bytes weights;
  Part part = Part::residual;

  [[nodiscard]] bool on_network() const {
    return std::holds_alternative<TokenCollective>(work) ||
           std::holds_alternative<TokenExchange>(work);
  }
};

[[nodiscard]] Cost operator_cost(const Operator& op, const Batch& batch, const Device& device);

/// The same for many, on a device that is not weights-only.
void time_operators(std::span<const Operator> operators, const Batch& batch, const Device& device,
                    std::span<double> seconds);

}  // namespace llmsim
