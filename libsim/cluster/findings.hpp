#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/suite.hpp"
#include "llmsim/cluster.hpp"

namespace llmsim {

/// A figure as a job's log gives it.
///
/// | `what`                             | `size`              | `value`                          |
/// | `fp8_matmul_us`, `bf16_matmul_us`  | The side            | The time                         |
/// | `hbm_copy_us`                      | Bytes copied        | The time                         |
/// | `bus_gb_per_s`                     | Bytes reduced       | NCCL's bus bandwidth             |
/// | `step_ms`                          | The step, from 1    | Its time                         |
/// | `requests_per_s`, `p99_latency_ms` | The batch           | As vLLM's client reports it      |
/// | `ecc_before`, `ecc_after`          | The clock's seconds | A counter of errors of all kinds |
struct LoggedFigure {
  TestKind test = TestKind::gpu;
  int repeat = 1;
  std::string job;
  std::string node;  ///< A job's own figure is given for each of its nodes.
  std::string gpu;   ///< Empty unless the figure is one GPU's.
  std::string what;
  double size = 0;
  double value = 0;
};

/// A GPU or a node that is out of line.
struct Outlier {
  std::string node;
  std::string gpu;  ///< Empty for the whole node.
  std::string metric;
  double measured = 0;
  double usual = 0;                 ///< The median of the others or, for ECC errors, the limit.
  std::optional<double> shortfall;  ///< As a share of that median.
};

struct Findings {
  /// One for each run of a test that scores. A job goes at the pace of its slowest GPU, so that one
  /// gives compute and memory, and the worst one gives the rate of ECC errors.
  std::vector<ClusterRun> runs;
  std::vector<Outlier> outliers;
};

[[nodiscard]] Findings suite_findings(const System& system, int gpus,
                                      std::span<const LoggedFigure> seen);

}  // namespace llmsim
