#include "fleets/loads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "options/options.hpp"

namespace llmsim {
namespace {

constexpr double lowest_peak = 1e-6;
constexpr double highest_rate = 1e9;
constexpr std::size_t most_steps = 40'000;

using Shapes = std::vector<std::vector<double>>;
using Steps = std::vector<std::size_t>;

double at_step(const std::vector<double>& shape, std::size_t step) {
  return shape[step % shape.size()];
}

/// For each count of the first steps, the capacity that they take if they are sized as one.
std::vector<double> capacity_taken(const Shapes& shapes, const Steps& steps) {
  std::vector<double> taken(steps.size() + 1);
  for (const std::vector<double>& shape : shapes) {
    double most = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      most = std::max(most, at_step(shape, steps[i]));
      taken[i + 1] += static_cast<double>(i + 1) * most;
    }
  }
  return taken;
}

/// Some steps, in an order in which the best cut comes after the first `count`.
struct Cut {
  Steps steps;
  std::size_t count = 0;
  double saving = 0;
};

Cut best_cut(const Shapes& shapes, Steps steps) {
  Cut best{.steps = steps};
  for (const std::vector<double>& shape : shapes) {
    if (shape.size() == 1) continue;
    std::ranges::stable_sort(steps, {}, [&](std::size_t step) { return at_step(shape, step); });
    const std::vector<double> low = capacity_taken(shapes, steps);
    const std::vector<double> high = capacity_taken(shapes, Steps(steps.rbegin(), steps.rend()));
    const double before = best.saving;
    for (std::size_t count = 1; count < steps.size(); ++count) {
      const double saving = low.back() - low[count] - high[steps.size() - count];
      if (saving <= best.saving + 1e-9) continue;
      best.count = count;
      best.saving = saving;
    }
    if (best.saving > before) best.steps = steps;
  }
  return best;
}

Period period_of(const Shapes& shapes, const Steps& steps, std::size_t cycle) {
  const auto count = static_cast<double>(steps.size());
  Period period{.share = count / static_cast<double>(cycle)};
  for (const std::vector<double>& shape : shapes) {
    double most = 0;
    double sum = 0;
    for (const std::size_t step : steps) {
      most = std::max(most, at_step(shape, step));
      sum += at_step(shape, step);
    }
    period.most.push_back(most);
    period.means.push_back(sum / count);
  }
  return period;
}

std::vector<double> forecast_peaks(const FleetTask& service, const Field& forecast, int months) {
  if (service.own_options().find("monthly_growth") || service.own_options().find("requests_per_s"))
    forecast.refuse("gives every month's peak; leave out requests_per_s and monthly_growth");
  std::vector<double> peaks;
  for (const Field& rate : forecast.items()) peaks.push_back(rate.number({0, highest_rate}));
  if (std::ssize(peaks) < months) {
    forecast.refuse(fmt::format("lists {} of the plan's {} months; give a peak rate for each",
                                peaks.size(), months));
  }
  peaks.resize(static_cast<std::size_t>(months));
  if (const double most = std::ranges::max(peaks); most > 0 && most < lowest_peak)
    forecast.refuse(fmt::format("needs a rate of {} or more", lowest_peak));
  return peaks;
}

}  // namespace

ServiceLoad load_of(const FleetTask& service, const FleetFile& fleet) {
  const Field own = service.own_options();
  if (const auto rate = service.options().find("requests_per_s"))
    static_cast<void>(rate->number({lowest_peak, highest_rate}));
  ServiceLoad load{.shape = read_need(service.options()).requests_per_s,
                   .error = share_at(own, "demand_error").value_or(fleet.demand_error)};
  const std::optional<Field> forecast = own.find("forecast");
  if (load.shape.empty() && !forecast)
    own.refuse("has no load; give requests_per_s, profile or forecast");
  if (load.shape.empty()) load.shape = {1};
  const double peak = std::ranges::max(load.shape);
  if (peak < lowest_peak || load.shape.size() > most_steps) {
    service.options()["profile"].refuse(
        fmt::format("needs a rate of {} or more, and {} rows at most", lowest_peak, most_steps));
  }
  for (double& rate : load.shape) rate /= peak;
  if (forecast) {
    load.peaks = forecast_peaks(service, *forecast, fleet.months);
    return load;
  }
  const auto read_growth = [](const Field& field) { return field.share({-0.9, 1}); };
  const double growth = if_given(own, "monthly_growth", read_growth).value_or(0);
  for (int m = 0; m < fleet.months; ++m) load.peaks.push_back(peak * std::pow(1 + growth, m));
  if (load.peaks.back() > highest_rate)
    own["monthly_growth"].refuse("leads to over a billion requests a second; write 4% for 0.04");
  return load;
}

std::vector<Period> periods_of(const FleetFile& fleet) {
  Shapes shapes;
  std::size_t cycle = 1;
  for (const FleetTask& service : fleet.services) {
    shapes.push_back(load_of(service, fleet).shape);
    cycle = std::max(cycle, shapes.back().size());
  }
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (cycle % shapes[i].size() == 0) continue;
    fleet.services[i].own_options().refuse(fmt::format(
        "its profile has {} steps and another has {}; each must fit the longest a whole number of "
        "times",
        shapes[i].size(), cycle));
  }
  Steps all(cycle);
  std::iota(all.begin(), all.end(), 0);
  std::vector<Cut> parts{best_cut(shapes, all)};
  while (std::ssize(parts) < fleet.periods) {
    const auto worst = std::ranges::max_element(parts, {}, &Cut::saving);
    if (worst->count == 0) break;
    const Steps steps = worst->steps;
    const auto middle = steps.begin() + static_cast<std::ptrdiff_t>(worst->count);
    *worst = best_cut(shapes, Steps(steps.begin(), middle));
    parts.push_back(best_cut(shapes, Steps(middle, steps.end())));
  }
  std::vector<Period> periods;
  periods.reserve(parts.size());
  for (const Cut& part : parts) periods.push_back(period_of(shapes, part.steps, cycle));
  return periods;
}

}  // namespace llmsim
