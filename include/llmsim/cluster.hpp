#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "llmsim/calibration.hpp"
#include "llmsim/hardware.hpp"
#include "llmsim/units.hpp"

namespace llmsim {

/// A figure that a healthy cluster should show.
struct Expectation {
  std::string metric;  ///< Ends in its unit, as in `fp8_tflops`.
  std::string part;    ///< The axis or the profile that it scores; empty if it only informs.
  std::string method;  ///< What to run.
  std::optional<double> value;    ///< Empty when it cannot run, which `method` explains.
  std::optional<double> ceiling;  ///< The best that the datasheet or the wire allows.
};

/// The four axes and the four profiles for `gpus` GPUs of a system. Throws InputError.
[[nodiscard]] std::vector<Expectation> cluster_expect(const System& system, int gpus);

/// One run of a cluster's checks.
struct ClusterRun {
  std::string name;                       ///< For messages.
  std::map<std::string, double> figures;  ///< By the metrics of `cluster_expect`.
  double ecc_errors_per_hour = 0;
};

/// All that was measured on a cluster.
struct ClusterResults {
  std::vector<ClusterRun> runs;
  std::vector<CaseTable>
      tables;                  ///< As `validate` takes them. Rows that score nothing are skipped.
  CaseOptions options;         ///< For the tables.
  std::string serving_engine;  ///< That served the profiles of `runs`. Empty is the system's.
};

/// An axis or a profile.
struct PartScore {
  std::string name;
  double weight = 0;  ///< Those of the axes sum to 1, as do those of the profiles.
  /// Measured over expected, or its inverse where less is better. Empty when nothing measures it.
  std::optional<double> ratio;
  std::optional<double> score;  ///< 100 times that, and at most 100.
  int readings = 0;
};

/// What the weakest axis adds to the cost of a million tokens in one profile.
struct Penalty {
  std::string profile;
  double factor = 1;             ///< On the cost.
  std::optional<Money> healthy;  ///< Empty when the system has no price.
  std::optional<Money> actual;
};

/// A cluster against a healthy one. Composites are weighted means of the parts that were measured.
struct Scorecard {
  std::vector<PartScore> axes;
  std::vector<PartScore> profiles;
  std::optional<double> axis_score;
  std::optional<double> profile_score;
  double score = 0;  ///< The mean of those two.
  std::string grade;
  std::optional<double> variation;  ///< The mean coefficient of variation of repeated runs.
  std::string weak_axis;            ///< Empty when none falls short.
  std::vector<Penalty> penalties;
  int rejected_runs = 0;
  std::vector<std::string> warnings;  ///< What is rejected, not scored, or above its ceiling.
  Settings shortfalls;                ///< They turn the system into the cluster as it is.
  bool price_estimated = false;
  int rejected_readings = 0;  ///< Those that the hardware cannot give.
};

/// Throws InputError, also when nothing can be scored.
[[nodiscard]] Scorecard cluster_score(const System& system, int gpus,
                                      const ClusterResults& results);

/// A fall at the end of a series.
struct Regression {
  std::size_t since = 0;  ///< The first value after the fall.
  double drop = 0;        ///< As a share of the level before.
  double noise = 0;       ///< The coefficient of variation that the test allowed for.
};

/// Tests whether a series of positive values, oldest first, ends lower than noise explains. It
/// needs three values before the fall.
[[nodiscard]] std::optional<Regression> find_regression(std::span<const double> series);

}  // namespace llmsim
