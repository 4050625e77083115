#include "kernels/fabric.hpp"

#include <cmath>

namespace llmsim {
namespace {

// PCIe's packets carry less than NVLink's, on which the collectives' shares are fitted: 55 of
// PCIe 5's 64 GB/s arrive (github.com/stas00/ml-engineering, network/README.md).
constexpr double pcie_payload = 55.0 / 64;
// Assumed: the usual server has two CPUs, each the root complex of four cards.
constexpr double cards_per_root = 4;
// NCCL charges a fifth more for traffic through an Intel CPU (INTEL_P2P_OVERHEAD,
// src/graph/topo.h).
constexpr double across_roots = 1 / 1.2;

/// What a group of neighbouring ranks can use of the scale-up tier.
struct Reach {
  Bandwidth ring;     ///< For each rank, when it talks to its neighbours.
  double hops = 1;    ///< Between the farthest two ranks.
  double detour = 1;  ///< Links that a message to a random rank occupies.
  Time latency;       ///< For each hop.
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

Reach pcie_reach(const ScaleUp& fabric, double ranks, double span) {
  // With no switch to reduce or to broadcast in, a message goes round the ring, rank by rank.
  Reach links{.ring = pcie_payload * fabric.bandwidth, .hops = ranks - 1};
  if (span <= cards_per_root) return links;
  // A ring crosses between the CPUs once each way, but half of an all-to-all does. Their link is
  // assumed to carry what one card's does.
  links.ring *= across_roots;
  links.detour = std::max(1.0, ranks / 4 / (1 - 1 / ranks));
  return links;
}

Reach reach_by_topology(const ScaleUp& fabric, double group, double span) {
  switch (fabric.topology) {
    case Topology::pcie:
      return pcie_reach(fabric, group, span);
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

Reach reach(const ScaleUp& domain, double ranks, double stride = 1) {
  const double group = std::max(ranks, 2.0);
  const ScaleUp fabric = links_among(domain, group * stride);
  Reach links = reach_by_topology(fabric, group, group * stride);
  links.latency = fabric.latency;
  return links;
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
  const bool switched = device.scale_up.topology == Topology::switched;
  const Time ring = ring_time(kind, ranks, size, links) /
                    (c.bulk_share * (switched && ranks <= 2 ? c.pair_share : 1));
  const bool in_switch = reduces_everywhere(kind) && ranks > 4 && switched;
  return in_switch ? std::min(ring, size / (c.switch_share * links.ring)) : ring;
}

/// Engines' own all-reduce reads every peer at once, so they leave more than two cards on PCIe to
/// NCCL (vLLM's distributed/device_communicators/custom_all_reduce.py).
Collective as_run(Collective op, const ScaleUp& fabric) {
  if (op.kind == CollectiveKind::custom_all_reduce && op.group.ranks > 2 &&
      links_among(fabric, op.group.ranks * op.group.stride).topology == Topology::pcie)
    op.kind = CollectiveKind::all_reduce;
  return op;
}

TransferCurve inside_domain(const Collective& op, Bytes size, const Device& device) {
  const CollectiveConstants& c = device.collective[static_cast<std::size_t>(op.kind)];
  const double ranks = op.group.ranks;
  const Reach links = reach(device.scale_up, ranks, op.group.stride);
  const Time wire = (reduces_everywhere(op.kind) ? 2 : 1) * links.hops * links.latency;
  const double steps = latency_ranks(ranks);

  // On small messages, engines' own all-reduce reads the whole buffer of every peer at once.
  const Time eager = op.kind == CollectiveKind::custom_all_reduce && ranks <= 8
                         ? (ranks - 1) * size / links.ring
                         : ring_time(op.kind, ranks, size, links);
  // Libraries switch from a low-latency protocol to a bulk one where that is faster.
  const Line small{wire + c.small_floor + steps * c.small_rank_time, eager / c.small_share};
  // Engines' own kernels are timed on one node. On more ranks, NCCL carries the large messages.
  const bool handed_over = op.kind == CollectiveKind::custom_all_reduce && ranks > 8;
  const CollectiveKind kind = handed_over ? CollectiveKind::all_reduce : op.kind;
  const CollectiveConstants& b = device.collective[static_cast<std::size_t>(kind)];
  return {small,
          {wire + b.bulk_floor + steps * b.bulk_rank_time,
           bulk_time(kind, ranks, size, links, device)}};
}

TransferCurve across_domains(const Collective& op, Bytes size, const Device& device) {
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
  const Time inside =
      bulk_time(kind, local, kept, reach(device.scale_up, local, op.group.stride), device) /
      device.network.link_share;

  // Messages of middling size fill the pipeline between the tiers only in part.
  const Time transfer = std::max(inside, outside);
  const Time ramp = (passes > 1 ? device.network.reduce_ramp : device.network.gather_ramp) *
                    std::sqrt(transfer / second * (latency / second)) * second;
  return {.first = {latency, transfer}, .ramp = ramp};
}

double distinct(double bins, double draws) { return bins * (1 - std::pow(1 - 1 / bins, draws)); }

}  // namespace

Placement place(int ranks, int domain, int stride) {
  const int per_domain = std::max(1, domain / stride);
  const int domains = (ranks + per_domain - 1) / per_domain;
  return {.ranks = static_cast<double>(ranks),
          .domains = static_cast<double>(domains),
          .stride = static_cast<double>(stride)};
}

ScaleUp links_among(const ScaleUp& fabric, double span) {
  if (!fabric.bridge || span > fabric.bridge->gpus) return fabric;
  return {.topology = Topology::mesh,
          .domain = fabric.bridge->gpus,
          .bandwidth = fabric.bridge->bandwidth};
}

Bandwidth neighbour_bandwidth(const ScaleUp& fabric) { return links_among(fabric, 2).bandwidth; }

TransferCurve curve_of(const Collective& op, Bytes size, const Device& device) {
  if (op.group.ranks <= 1) return {};
  TransferCurve curve = op.group.domains > 1
                            ? across_domains(op, size, device)
                            : inside_domain(as_run(op, device.scale_up), size, device);
  if (device.mean_batches)
    curve.added = device.serving.straggler_wait * (std::log2(op.group.ranks) / 3);
  return curve;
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

Line curve_of(const Exchange& op, ExchangeKind kind, const Device& device) {
  const ExchangeConstants& c =
      (op.combine ? device.combine : device.dispatch)[static_cast<std::size_t>(kind)];
  const double local = op.ranks / op.domains;
  const Reach links = reach(device.scale_up, local);

  const bool each_expert = kind == ExchangeKind::low_latency;
  const double linked = each_expert ? op.expert_copies / op.domains : op.rank_copies;
  const Time inside =
      linked * (1 - 1 / local) * links.detour * op.copy / (c.link_share * links.ring);
  const Time wait = c.floor + links.hops * links.latency;
  if (op.domains <= 1) return {wait, inside};

  const double remote = (each_expert ? op.expert_copies : op.domain_copies) * (1 - 1 / op.domains);
  const Time outside = remote * op.copy / (c.nic_share * device.scale_out.bandwidth);
  return {wait + c.network_hops * device.network.latency_factor * device.scale_out.latency,
          std::max(inside, outside)};
}

TransferCurve curve_of(const Exchange& op, const Device& device) {
  if (device.serving.node_gather > 0 && op.domains <= 1 && op.ranks <= device.gpus_per_node) {
    const auto kind = op.combine ? CollectiveKind::reduce_scatter : CollectiveKind::all_gather;
    TransferCurve curve = curve_of({kind, {.ranks = op.ranks}}, op.ranks * op.copy, device);
    curve.added += device.serving.exchange_wait;
    return curve;
  }
  if (op.domains <= 1) return {curve_of(op, ExchangeKind::direct, device)};
  return {curve_of(op, ExchangeKind::low_latency, device),
          curve_of(op, ExchangeKind::throughput, device)};
}

TransferCurve dispatched_curve(const Exchange& op, bool eager, const Device& device) {
  if (op.domains <= 1 || !device.rules->dispatcher) return curve_of(op, device);
  return {curve_of(op, eager ? ExchangeKind::low_latency : ExchangeKind::throughput, device)};
}

Bandwidth pair_bandwidth(bool crosses_domains, const Device& device) {
  // Stages and pools lie anywhere in a server, so they cannot count on a bridge.
  return crosses_domains ? device.scale_out.bandwidth
                         : reach_by_topology(device.scale_up, 2, device.scale_up.domain).ring;
}

Line send_curve(Bytes size, bool crosses_domains, const Device& device) {
  const Bandwidth wire = pair_bandwidth(crosses_domains, device);
  if (!crosses_domains)
    return {device.copy.floor + device.scale_up.latency, size / (device.copy.link_share * wire)};
  const ScaleOut& net = device.scale_out;
  return {device.network.latency_factor * (net.base_latency + net.latency),
          size / (device.network.nic_share * wire)};
}

}  // namespace llmsim
