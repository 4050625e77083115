#include "serving/open_loop.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "specs/checks.hpp"

namespace llmsim {
namespace {

int fewest_users(const std::function<SteadyState(int)>& closed_loop, double requests_per_s,
                 int most) {
  int low = 1;
  int high = most;
  while (low < high) {
    const int users = low + (high - low) / 2;
    if (closed_loop(users).requests_per_s >= requests_per_s) {
      high = users;
    } else {
      low = users + 1;
    }
  }
  return low;
}

}  // namespace

// Sakasegawa's approximation (1977) for M/D/c, which is exact for one seat.
Time seat_wait(double requests_per_s, Time holding, double seats) {
  const double load = requests_per_s * holding.in(second) / seats;
  if (load >= 1) return std::numeric_limits<double>::infinity() * second;
  return std::pow(load, std::sqrt(2 * (seats + 1)) - 1) / (2 * seats * (1 - load)) * holding;
}

int users_at_rate(const Pools& pools, Drive drive, double requests_per_s, int most,
                  const Device& device, const Device& prefill_device) {
  const auto closed_loop = [&](int users) {
    drive.users = users;
    return solve(pools, drive, device, prefill_device).steady;
  };
  return fewest_users(closed_loop, requests_per_s, most);
}

std::optional<OpenLoop> open_loop(const std::function<SteadyState(int)>& closed_loop, Seats seats,
                                  const Demand& demand, double requests_per_s) {
  const double most = seats.only_decode ? max_users : std::min<double>(seats.count, max_users);
  const int users = fewest_users(closed_loop, requests_per_s, static_cast<int>(most));
  SteadyState steady = closed_loop(users);
  if (steady.requests_per_s < requests_per_s) return std::nullopt;

  const Time decoding = (demand.osl - 1) * steady.tpot;
  const Time wait =
      seat_wait(requests_per_s, seats.only_decode ? decoding : steady.ttft + decoding, seats.count);
  if (!std::isfinite(wait.in(second))) return std::nullopt;
  steady.ttft += wait;
  steady.queued += requests_per_s * wait.in(second);
  steady.decoding *= requests_per_s / steady.requests_per_s;
  steady.requests_per_s = requests_per_s;
  return OpenLoop{.users = users, .steady = steady};
}

std::optional<Solution> solve_open(const Pools& pools, std::optional<int> prefill_chunk,
                                   double requests_per_s, const Device& device,
                                   const Device& prefill_device) {
  const auto closed = [&](int users) {
    return solve(pools, {users, prefill_chunk}, device, prefill_device);
  };
  Solution solution = closed(1);  // Only its users and loop depend on the load.
  const Seats seats{.count = 1.0 * solution.memory.max_sequences * pools.worker.layout().dp,
                    .only_decode = pools.prefill.has_value()};
  const std::optional<OpenLoop> open = open_loop([&](int users) { return closed(users).steady; },
                                                 seats, pools.demand, requests_per_s);
  if (!open) return std::nullopt;
  solution.users = open->users;
  solution.steady = open->steady;
  return solution;
}

}  // namespace llmsim
