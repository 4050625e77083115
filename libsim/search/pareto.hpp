#pragma once

#include <optional>
#include <vector>

#include "llmsim/scenario.hpp"
#include "serving/steady_state.hpp"

namespace llmsim {

struct Worker;

/// A deployment and where it lands.
struct Candidate {
  double speed = 0;  ///< Tokens a second for a user. With one output token, the inverse of TTFT.
  double throughput = 0;  ///< Output tokens a second for a GPU.
  Time ttft;
  Layout layout;
  int concurrency = 0;
  int prefill_chunk = 0;
  std::optional<Layout> prefill;
  /// Those of the search that found it, if it was found by one. They live as long as its state.
  const Worker* worker = nullptr;
  const Worker* reader = nullptr;
};

/// Fills in where a loop lands.
[[nodiscard]] Candidate landed(Candidate candidate, const SteadyState& steady, double osl);

/// The candidates that none beats on both speed and throughput, fastest first. Among equals it
/// keeps the one with the fewest GPUs, so the result does not depend on the order given.
[[nodiscard]] std::vector<Candidate> pareto_set(std::vector<Candidate> candidates);

/// The most throughput in a Pareto set at this speed or more; 0 if none is so fast.
[[nodiscard]] double throughput_at(const std::vector<Candidate>& front, double speed);

}  // namespace llmsim
