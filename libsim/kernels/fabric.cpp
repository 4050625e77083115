#include "kernels/fabric.hpp"

#include <cmath>

namespace llmsim {
namespace {

/// What a group of neighbouring ranks can use of the scale-up tier.
struct Reach {
  Bandwidth ring;     ///< For each rank, when it talks to its neighbours.
  double hops = 1;    ///< Between the farthest two ranks.
  double detour = 1;  ///< Links that a message to a random rank occupies.
};

Reach torus_reach(const ScaleUp& fabric, double ranks, double axes) {
  // The group is a block of the torus. An axis of two chips offers one link, a longer one two.
  const double side = std::max(2.0, std::pow(ranks, 1 / axes));
  const double used_axes = std::min(axes, std::log2(ranks));
  const double links = used_axes * std::min(2.0, side / 2);
  return {.ring = fabric.bandwidth * (links / (2 * axes)),
          .hops = used_axes * side / 2,
          .detour = std::max(1.0, used_axes * side / 4)};
}

Reach reach(const ScaleUp& fabric, double ranks) {
  const double group = std::max(ranks, 2.0);
  switch (fabric.topology) {
    case Topology::mesh:  // A link to a GPU outside the group is of no use.
      return {.ring =
                  fabric.bandwidth * std::min(1.0, (group - 1) / std::max(fabric.domain - 1, 1))};
    case Topology::torus_2d:
      return torus_reach(fabric, group, 2);
    case Topology::torus_3d:
      return torus_reach(fabric, group, 3);
    default:
      return {.ring = fabric.bandwidth};
  }
}

bool reduces_everywhere(CollectiveKind kind) {
  return kind == CollectiveKind::all_reduce || kind == CollectiveKind::custom_all_reduce;
}

/// Latency is measured on up to 8 ranks, where it grows with each. Past that a tree is assumed, in
/// which a doubling costs what the last measured one did.
double latency_ranks(double ranks) { return ranks <= 8 ? ranks : 8 + 4 * std::log2(ranks / 8); }

/// The time on the scale-up links at their full rate, by a ring.
Time ring_time(CollectiveKind kind, double ranks, Bytes size, const Reach& links) {
  const double passes = reduces_everywhere(kind)             ? 2
                        : kind == CollectiveKind::all_to_all ? links.detour
                                                             : 1;
  return passes * (1 - 1 / ranks) * size / links.ring;
}

/// Large messages: a ring, or reduction inside the switch, which sends the buffer once.
Time bulk_time(CollectiveKind kind, double ranks, Bytes size, const Reach& links,
               const Device& device) {
  const CollectiveConstants& c = device.collective[static_cast<std::size_t>(kind)];
  const Time ring = ring_time(kind, ranks, size, links) / c.bulk_share;
  const bool in_switch =
      reduces_everywhere(kind) && ranks > 4 && device.scale_up.topology == Topology::switched;
  return in_switch ? std::min(ring, size / (c.switch_share * links.ring)) : ring;
}

Cost inside_domain(const Collective& op, Bytes size, const Device& device) {
  const CollectiveConstants& c = device.collective[static_cast<std::size_t>(op.kind)];
  const double ranks = op.group.ranks;
  const Reach links = reach(device.scale_up, ranks);
  const Time wire = (reduces_everywhere(op.kind) ? 2 : 1) * links.hops * device.scale_up.latency;
  const double steps = latency_ranks(ranks);

  // Libraries switch from a low-latency protocol to a bulk one where that is faster.
  const Cost small = transfer_cost(wire + c.small_floor + steps * c.small_rank_time,
                                   ring_time(op.kind, ranks, size, links) / c.small_share);
  // Engines' own kernels are timed on one node. On more ranks, NCCL carries the large messages.
  const bool handed_over = op.kind == CollectiveKind::custom_all_reduce && ranks > 8;
  const CollectiveKind kind = handed_over ? CollectiveKind::all_reduce : op.kind;
  const CollectiveConstants& b = device.collective[static_cast<std::size_t>(kind)];
  const Cost bulk = transfer_cost(wire + b.bulk_floor + steps * b.bulk_rank_time,
                                  bulk_time(kind, ranks, size, links, device));
  return small.time < bulk.time ? small : bulk;
}

Cost across_domains(const Collective& op, Bytes size, const Device& device) {
  const ScaleOut& net = device.scale_out;
  const double local = op.group.ranks / op.group.domains;
  const double passes = reduces_everywhere(op.kind) ? 2 : 1;
  const Time path = net.algorithm == Algorithm::tree
                        ? net.rank_latency * (local - 1) + net.latency * std::log2(op.group.domains)
                        : net.rank_latency * (op.group.ranks - op.group.domains) +
                              net.latency * (op.group.domains - 1);
  const Time latency = device.network.latency_factor * (net.base_latency + passes * path);

  // The ranks of a domain share a reduction's or a gather's traffic among their NICs.
  const double remote = 1 - 1 / op.group.domains;
  const Bytes sent = op.kind == CollectiveKind::all_to_all ? remote * size
                     : passes > 1                          ? 2 * remote * size / local
                                  : (1 - 1 / op.group.ranks) * size / local;
  const Time outside = sent / (device.network.nic_share * net.bandwidth);

  const CollectiveKind kind = passes > 1 ? CollectiveKind::all_reduce : op.kind;
  const Bytes kept = op.kind == CollectiveKind::all_to_all ? size / op.group.domains : size;
  const Time inside = bulk_time(kind, local, kept, reach(device.scale_up, local), device) /
                      device.network.link_share;

  // Messages of middling size fill the pipeline between the tiers only in part.
  const Time transfer = std::max(inside, outside);
  const Time ramp = (passes > 1 ? device.network.reduce_ramp : device.network.gather_ramp) *
                    std::sqrt(transfer / second * (latency / second)) * second;
  return transfer_cost(latency, transfer + ramp);
}

double distinct(double bins, double draws) { return bins * (1 - std::pow(1 - 1 / bins, draws)); }

}  // namespace

Placement place(int ranks, int domain, int stride) {
  const int per_domain = std::max(1, domain / stride);
  const int domains = (ranks + per_domain - 1) / per_domain;
  return {.ranks = static_cast<double>(ranks), .domains = static_cast<double>(domains)};
}

Cost collective_cost(const Collective& op, Bytes size, const Device& device) {
  if (op.group.ranks <= 1) return {};
  Cost cost =
      op.group.domains > 1 ? across_domains(op, size, device) : inside_domain(op, size, device);
  if (device.mean_batches) cost.time += device.serving.straggler_wait;
  return cost;
}

Exchange plan_exchange(Placement group, double top_k, double expert_tp, Bytes copy, bool combine) {
  const double expert_ranks = group.ranks / expert_tp;
  const double domain_groups = std::min(group.domains, expert_ranks);
  return {.ranks = group.ranks,
          .domains = group.domains,
          .combine = combine,
          .copy = copy,
          .expert_copies = std::min(top_k * expert_tp, std::max(top_k, group.ranks)),
          .rank_copies = distinct(expert_ranks, top_k) * expert_tp,
          .domain_copies = distinct(domain_groups, top_k) * group.domains / domain_groups};
}

Cost exchange_cost(const Exchange& op, ExchangeKind kind, double tokens, const Device& device) {
  const ExchangeConstants& c =
      (op.combine ? device.combine : device.dispatch)[static_cast<std::size_t>(kind)];
  const double local = op.ranks / op.domains;
  const Reach links = reach(device.scale_up, local);
  const Bytes size = tokens * op.copy;

  const bool each_expert = kind == ExchangeKind::low_latency;
  const double linked = each_expert ? op.expert_copies / op.domains : op.rank_copies;
  const Time inside = linked * (1 - 1 / local) * links.detour * size / (c.link_share * links.ring);
  const Time wait = c.floor + links.hops * device.scale_up.latency;
  if (op.domains <= 1) return transfer_cost(wait, inside);

  const double remote = (each_expert ? op.expert_copies : op.domain_copies) * (1 - 1 / op.domains);
  const Time outside = remote * size / (c.nic_share * device.scale_out.bandwidth);
  return transfer_cost(
      wait + c.network_hops * device.network.latency_factor * device.scale_out.latency,
      std::max(inside, outside));
}

Cost exchange_cost(const Exchange& op, double tokens, const Device& device) {
  if (op.domains <= 1) return exchange_cost(op, ExchangeKind::direct, tokens, device);
  const Cost eager = exchange_cost(op, ExchangeKind::low_latency, tokens, device);
  const Cost bulk = exchange_cost(op, ExchangeKind::throughput, tokens, device);
  return eager.time < bulk.time ? eager : bulk;
}

Bandwidth pair_bandwidth(bool crosses_domains, const Device& device) {
  return crosses_domains ? device.scale_out.bandwidth : reach(device.scale_up, 2).ring;
}

Cost send_cost(Bytes size, bool crosses_domains, const Device& device) {
  const Bandwidth wire = pair_bandwidth(crosses_domains, device);
  if (!crosses_domains) {
    return transfer_cost(device.copy.floor + device.scale_up.latency,
                         size / (device.copy.link_share * wire));
  }
  const ScaleOut& net = device.scale_out;
  return transfer_cost(device.network.latency_factor * (net.base_latency + net.latency),
                       size / (device.network.nic_share * wire));
}

}  // namespace llmsim
