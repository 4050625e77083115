#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "llmsim/error.hpp"
#include "llmsim/progress.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/serving.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// For each system, the points that no other beats on both interactivity and throughput per GPU.
struct Frontier {
  std::vector<Point> points;  ///< By system in the order asked, then by rising interactivity.
  std::vector<Infeasible> infeasible;  ///< One for each system that has no point.
  std::vector<std::string> assumptions;
  std::int64_t evaluated = 0;  ///< Operating points computed.
  Time search_time;            ///< Without the time to read specifications.
};

/// Searches layouts, concurrency, prefill chunk and pool sizes. Throws InputError.
[[nodiscard]] Frontier frontier(const Job& job, const Search& search,
                                const Progress& progress = {});

/// Output tokens for a GPU-second, a dollar or a megawatt-second. Empty without a price or a TDP.
[[nodiscard]] std::optional<double> throughput(const Point& point, Per per);

/// The point with the most throughput among those at least this interactive.
[[nodiscard]] std::optional<Point> best(const Frontier& frontier, double min_tok_s_per_user = 0,
                                        Per per = Per::gpu);

/// The deployment with which `estimate` reproduces a point that `search` found.
[[nodiscard]] Deployment deployment_of(const Point& point, const Search& search);

}  // namespace llmsim
