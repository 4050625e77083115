#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "calibration/case.hpp"

namespace llmsim {

/// One constant, and where a fitted value of it holds.
struct Scope {
  std::string group;
  std::string engine;  ///< Empty for all.
  std::optional<Architecture> architecture;
  std::string variant;
  std::size_t constant = 0;  ///< Its position in the group.

  friend auto operator<=>(const Scope&, const Scope&) = default;
};

struct FittedValue {
  Scope scope;
  double before = 0;
  double after = 0;
  int rows = 0;
};

/// What a fit runs with.
struct Workshop {
  int threads = 1;
  std::function<void()> poll;  ///< Called often, on the calling thread; may throw to stop.
};

/// The fitted values of one group as the rows of an engine file. A later value of a scope wins.
[[nodiscard]] std::vector<ConstantRow> as_rows(const std::vector<FittedValue>& values,
                                               const ConstantGroup& group);

/// Takes the catalogue's fitted values out of each group that the cases depend on.
void forget_fit(Engines& engines, const Cases& cases);

/// Fits each constant of each group that the cases measure, in engines that have forgotten their
/// fit. Kernels come first, and the engines' effects on top of them. `engines` take the result.
std::vector<FittedValue> fit_from_scratch(const Cases& cases, Engines& engines,
                                          const Workshop& workshop);

/// Moves the few constants of one engine that explain its cases best, one at a time, while each
/// still earns its place. `engine` ends up holding the result.
std::vector<FittedValue> fit_locally(const Cases& cases, const std::string& engine,
                                     Engines& engines, const Workshop& workshop);

}  // namespace llmsim
