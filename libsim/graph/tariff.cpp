#include "graph/tariff.hpp"

namespace llmsim {
namespace {

constexpr std::size_t token_kinds = static_cast<std::size_t>(Tokens::worker) + 1;

}  // namespace

HandoffCurves handoff_curves(Bytes state, int tp, const Device& device) {
  const Collective gather{.kind = CollectiveKind::all_gather,
                          .group = place(tp, device.scale_up.domain)};
  return {.local = send_curve(state / tp, false, device),
          .remote = send_curve(state / tp, true, device),
          .gather = curve_of(gather, state, device)};
}

Tariff::Tariff(const Program& program, const HandoffCurves& handoff, const Device& device)
    : program_(&program), device_(&device), handoff_(handoff) {
  matmuls_.reserve(usual_operators * 2 / 3);
  streams_.reserve(usual_operators / 2);
  collectives_.reserve(4);
  exchanges_.reserve(2);
  others_.reserve(2);
  std::uint32_t place = 0;
  for (const Kernel& kernel : program.kernels()) {
    const auto tokens =
        static_cast<std::uint32_t>(static_cast<std::size_t>(kernel.tokens) +
                                   (place < program.layer_kernels() ? 0 : token_kinds));
    const auto add = [&](auto& list, const auto& curve) {
      list.push_back({curve, place++, tokens});
    };
    if (const auto* matmul = std::get_if<Matmul>(&kernel.work); matmul && device.mean_batches) {
      add(matmuls_, curve_of(*matmul, device));
    } else if (const auto* stream = std::get_if<Elementwise>(&kernel.work)) {
      add(streams_, curve_of(*stream, device));
    } else if (const auto* experts = std::get_if<RoutedExperts>(&kernel.work)) {
      add(experts_, curve_of(*experts, device));
    } else if (const auto* op = std::get_if<TokenCollective>(&kernel.work)) {
      add(collectives_, curve_of({op->kind, group_of(*op)}, op->per_token, device));
    } else if (const auto* exchange = std::get_if<Exchange>(&kernel.work)) {
      add(exchanges_, Routes{{dispatched_curve(*exchange, false, device),
                              dispatched_curve(*exchange, true, device)},
                             exchange->share});
    } else {
      add(others_, &kernel);
    }
  }
}

// Searches spend much of their time here.
[[gnu::flatten]] void Tariff::time(const Batch& in_layers, const Batch& at_ends,
                                   std::span<double> seconds) const {
  std::array<double, 2 * token_kinds> counts{};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < token_kinds; ++i) {
    counts[i] = token_count(static_cast<Tokens>(i), in_layers);
    counts[token_kinds + i] = token_count(static_cast<Tokens>(i), at_ends);
  }
  const auto time_all = [&](const auto& list, const auto& time_of) {
    for (const auto& [curve, kernel, kind] : list)
      seconds[kernel] = counts[kind] > 0 ? time_of(curve, counts[kind]).in(second) : 0;
  };
  const auto on_curve = [](const auto& curve, double tokens) { return curve.at(tokens).time; };
  time_all(experts_, on_curve);
  time_all(collectives_, on_curve);
  time_all(matmuls_, [](const MatmulCurve& curve, double tokens) {
    return curve.at(tokens, curve.mean_outputs(tokens)).time;
  });
  time_all(streams_, [](const Line& line, double tokens) { return line.at(tokens); });
  const std::size_t eager = exchanges_eagerly(at_ends, *device_) ? 1 : 0;
  time_all(exchanges_, [&](const Routes& routes, double tokens) {
    return routes.by_eagerness[eager].at(tokens * routes.share).time;
  });
  for (const auto& [op, kernel, kind] : others_) {
    seconds[kernel] = 0;
    if (counts[kind] > 0)
      time_kernels({op, 1}, kind < token_kinds ? in_layers : at_ends, *device_,
                   seconds.subspan(kernel));
  }
}

}  // namespace llmsim
