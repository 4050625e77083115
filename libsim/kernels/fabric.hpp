#pragma once

#include <cmath>

#include "kernels/cost.hpp"
#include "kernels/device.hpp"

namespace llmsim {

/// The ranks of a collective, and how many scale-up domains they sit in.
struct Placement {
  double ranks = 1;
  double domains = 1;
  double stride = 1;  ///< GPUs from one rank to the next.

  friend bool operator==(const Placement&, const Placement&) = default;
};

/// Ranks that are `stride` GPUs apart, packed into as few domains as they can be.
[[nodiscard]] Placement place(int ranks, int domain, int stride = 1);

/// The links among `span` neighbouring GPUs of a domain: their bridge, if one joins them all.
[[nodiscard]] ScaleUp links_among(const ScaleUp& fabric, double span);

/// What one GPU can send to the next, over their bridge if they have one.
[[nodiscard]] Bandwidth neighbour_bandwidth(const ScaleUp& fabric);

struct Collective {
  CollectiveKind kind = CollectiveKind::all_reduce;
  Placement group;

  friend bool operator==(const Collective&, const Collective&) = default;
};

[[nodiscard]] inline Placement group_of(const TokenCollective& op) {
  return {.ranks = op.ranks.value_or(1), .domains = op.domains.value_or(1)};
}

/// A transfer on one device, for any number of tokens. It takes the faster of two protocols.
struct TransferCurve {
  Line first;
  Line second = first;
  Time ramp;   ///< For the square root of the tokens.
  Time added;  ///< Waiting for other ranks.

  [[nodiscard]] Cost at(double tokens) const {
    const Line& line = first.at(tokens) < second.at(tokens) ? first : second;
    const Time ramping = ramp > Time{} ? ramp * std::sqrt(tokens) : Time{};
    const Cost cost = transfer_cost(line.fixed, tokens * line.each + ramping);
    return {cost.time + added, cost.bound};
  }
};

/// `size` is one token's part of the whole buffer on one GPU: an all-gather's output, or a
/// reduce-scatter's input.
[[nodiscard]] TransferCurve curve_of(const Collective& op, Bytes size, const Device& device);

[[nodiscard]] inline Cost collective_cost(const Collective& op, Bytes size, const Device& device) {
  return curve_of(op, size, device).at(1);
}

/// The exchange for `top_k` experts a token, each split over `expert_tp` neighbouring GPUs.
[[nodiscard]] Exchange plan_exchange(Placement group, double top_k, double expert_tp, Bytes copy,
                                     bool combine);

/// Its tokens are those of the busiest GPU.
[[nodiscard]] Line curve_of(const Exchange& op, ExchangeKind kind, const Device& device);

/// The same by the fastest kind that the placement allows.
[[nodiscard]] TransferCurve curve_of(const Exchange& op, const Device& device);

/// The same in an engine, whose dispatcher chooses the kind between domains.
[[nodiscard]] TransferCurve dispatched_curve(const Exchange& op, bool eager, const Device& device);

[[nodiscard]] inline Cost exchange_cost(const Exchange& op, ExchangeKind kind, double tokens,
                                        const Device& device) {
  return TransferCurve{curve_of(op, kind, device)}.at(tokens);
}

[[nodiscard]] inline Cost exchange_cost(const Exchange& op, double tokens, const Device& device) {
  return curve_of(op, device).at(tokens);
}

/// What one GPU can send to any other, inside a domain or across the network.
[[nodiscard]] Bandwidth pair_bandwidth(bool crosses_domains, const Device& device);

/// One GPU sends `size` for each token to one other.
[[nodiscard]] Line send_curve(Bytes size, bool crosses_domains, const Device& device);

[[nodiscard]] inline Cost send_cost(Bytes size, bool crosses_domains, const Device& device) {
  return TransferCurve{send_curve(size, crosses_domains, device)}.at(1);
}

}  // namespace llmsim
