#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "llmsim/serving.hpp"
#include "serving/cluster.hpp"
#include "specs/evidence.hpp"

namespace llmsim {

/// What a deployment exercises that a calibration may or may not have seen, a phrase each.
[[nodiscard]] std::set<std::string> features_of(const Service& service, const Cluster& cluster,
                                                const System& system, const std::string& engine);

/// How a case differs from all that was measured.
struct Novelty {
  Familiarity system = Familiarity::known;
  bool new_model = false;
  int new_features = 0;
  std::vector<std::string> reasons;
};

/// The part that depends on the system alone.
[[nodiscard]] Novelty novelty_of(const System& system, Familiarity familiarity);

/// Adds the parts that depend on the model and the deployment.
void add_novelty(Novelty& novelty, const Evidence& evidence, double parameters,
                 const std::set<std::string>& features);

[[nodiscard]] Novelty novelty_of(const Service& service, const Cluster& cluster,
                                 const Platform& platform, const Platform& prefill);

/// The factors that turn a prediction into its interval; empty if the evidence has none for it.
[[nodiscard]] std::optional<Spread> spread_of(const Evidence& evidence, const std::string& mode,
                                              const std::string& metric, const Novelty& novelty,
                                              double unmeasured_spread);

[[nodiscard]] std::optional<Uncertainty> uncertainty_of(const Point& point, const Novelty& novelty,
                                                        const Platform& platform);

}  // namespace llmsim
