#include "kernels/experts.hpp"

#include <cmath>

namespace llmsim {
namespace {

constexpr double expert_tile = 128;
constexpr double routing_tokens = 256;  // Routing kernels run wider past this, and stop slowing.
constexpr double unhidden = 0.26;       // Memory and arithmetic combine as a 3-norm.

}  // namespace

double routed_skew(const RoutedExperts& op, double fitted) {
  const double skipped = op.local * op.ranks / (1 + op.spare_share) / op.top_k - 1;
  return fitted * std::min(1.0, skipped / 15);
}

ExpertRouter::ExpertRouter(const RoutedExperts& op, Skews skews, double rebalancing)
    : dealt_evenly_(op.dealt_evenly),
      local_(op.local),
      rows_per_token_(op.top_k / op.ranks),
      most_rows_per_token_(std::min(op.top_k, op.local)),
      // The largest of n draws lies about sqrt(ln n) standard deviations above their mean.
      deviations_(std::sqrt(std::log(op.ranks))),
      rank_variance_(std::pow(skews.lasting / (1 + rebalancing * op.spare_share), 2) / op.local),
      step_variance_(skews.in_step * skews.in_step),
      pick_(op.top_k / (op.local * op.ranks)),
      pick_rate_(pick_ < 1 ? -std::log(1 - pick_) : 0) {}

/// The chance that no token picks a given expert, when popularity follows a gamma distribution.
/// Without skew it is (1 - top_k / experts) ^ tokens.
double ExpertRouter::untouched_share(double tokens) const {
  if (pick_ >= 1) return 0;
  const double later_picks = pick_rate_ * std::max(tokens - 1, 0.0);
  const double exponent = step_variance_ > 1e-9
                              ? std::log(1 + step_variance_ * later_picks) / step_variance_
                              : later_picks;
  return (1 - pick_) * std::exp(-exponent);
}

ExpertLoad ExpertRouter::load(double tokens) const {
  const double mean_rows = tokens * rows_per_token_;
  if (dealt_evenly_) {
    const double rows = std::max(mean_rows, 1.0);
    return {.rows = rows, .touched = std::min(local_, rows)};
  }
  const double spread = std::sqrt(mean_rows * (1 + mean_rows * rank_variance_));
  const double most_rows = std::max(1.0, tokens * most_rows_per_token_);
  const double rows = std::clamp(mean_rows + deviations_ * spread, 1.0, most_rows);

  const double idle = untouched_share(tokens);
  const double touched = local_ * (1 - idle) + deviations_ * std::sqrt(local_ * idle * (1 - idle));
  return {.rows = rows, .touched = std::clamp(touched, 1.0, std::min(local_, rows))};
}

ExpertCurve curve_of(const RoutedExperts& op, const Device& device) {
  const MatrixUnit& unit = device.unit(encoding_of(op));
  const ExpertConstants& c = unit.experts;
  const double skewed = device.mean_batches ? routed_skew(op, 1) : 1;
  const Skews skews{.in_step = skewed * c.skew,
                    .lasting = skewed * (device.mean_batches ? device.serving.rank_skew : c.skew)};
  const double parameters = op.matrices * op.hidden * op.width;
  const double tiles = (op.hidden + (op.matrices - 1) * op.width) / expert_tile;
  const double unsorted = op.dispatched ? device.serving.dispatched_shuffle : 1;
  const Time pass = unsorted * op.hidden * byte / device.hbm;
  return {.router = ExpertRouter(op, skews, device.serving.rebalancing),
          .floor = c.floor,
          .routing = c.routing_time,
          .per_expert = parameters * weight_size_of(op) / (c.bandwidth_share * device.hbm),
          .per_row = 2 * parameters * flop / (c.flops_share * unit.peak),
          .per_tile_row = c.tile_time * (tiles / device.sms),
          .row_shuffle = c.row_passes * pass,
          .token_shuffle = c.token_passes * pass,
          .sees_all = !device.mean_batches};
}

Cost ExpertCurve::at(double tokens) const {
  const ExpertLoad load = router.load(tokens);
  const Time memory = load.touched * per_expert;
  const Time compute = load.rows * per_row;
  const Time latency = floor + routing * std::min(tokens / routing_tokens, 1.0);
  const Time tiling = (load.touched + load.rows / expert_tile) * per_tile_row;
  const double seen = sees_all ? tokens : std::min(tokens, load.rows);
  const Time shuffling = load.rows * row_shuffle + seen * token_shuffle;
  return labelled(latency + tiling + shuffling + overlapped(memory, compute, unhidden), latency,
                  memory + shuffling, compute);
}

}  // namespace llmsim
