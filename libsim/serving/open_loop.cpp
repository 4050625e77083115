#include "serving/open_loop.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "specs/checks.hpp"

namespace llmsim {

// Sakasegawa's approximation (1977) for M/D/c, which is exact for one seat.
Time seat_wait(double requests_per_s, Time holding, double seats) {
  const double load = requests_per_s * holding.in(second) / seats;
  if (load >= 1) return std::numeric_limits<double>::infinity() * second;
  return std::pow(load, std::sqrt(2 * (seats + 1)) - 1) / (2 * seats * (1 - load)) * holding;
}

int users_at_rate(const Cluster& cluster, Drive drive, double requests_per_s, int most,
                  const Device& device, const Device& prefill_device) {
  int low = 1;
  int high = most;
  while (low < high) {
    drive.users = low + (high - low) / 2;
    if (solve(cluster, drive, device, prefill_device).loop.requests_per_s >= requests_per_s) {
      high = drive.users;
    } else {
      low = drive.users + 1;
    }
  }
  return low;
}

std::optional<Solution> solve_open(const Cluster& cluster, std::optional<int> prefill_chunk,
                                   double requests_per_s, const Device& device,
                                   const Device& prefill_device) {
  Drive drive{.prefill_chunk = prefill_chunk};
  const double seats = 1.0 * solve(cluster, drive, device, prefill_device).memory.max_sequences *
                       cluster.worker.layout().dp;
  // In a prefill pool, requests wait and are read without a seat.
  const int most =
      cluster.prefill ? max_users : static_cast<int>(std::min<double>(seats, max_users));
  drive.users = users_at_rate(cluster, drive, requests_per_s, most, device, prefill_device);
  Solution solution = solve(cluster, drive, device, prefill_device);
  Loop& loop = solution.loop;
  if (loop.requests_per_s < requests_per_s) return std::nullopt;

  const Time decoding = (cluster.demand.osl - 1) * loop.tpot;
  const Time wait =
      seat_wait(requests_per_s, cluster.prefill ? decoding : loop.ttft + decoding, seats);
  if (!std::isfinite(wait.in(second))) return std::nullopt;
  loop.ttft += wait;
  loop.queued += requests_per_s * wait.in(second);
  loop.decoding *= requests_per_s / loop.requests_per_s;
  loop.requests_per_s = requests_per_s;
  return solution;
}

}  // namespace llmsim
