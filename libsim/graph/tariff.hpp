#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/program.hpp"

namespace llmsim {

/// A hand-off between two stages of a pipeline.
struct HandoffCurves {
  Line local;
  Line remote;  ///< Between domains.
  TransferCurve gather;
};

/// Each of `tp` ranks sends its slice of a token's `state`, and the next stage gathers the slices.
[[nodiscard]] HandoffCurves handoff_curves(Bytes state, int tp, const Device& device);

/// A program's kernels on one device, with all that no batch changes worked out beforehand. Both
/// must outlive it, unchanged.
class Tariff {
 public:
  Tariff(const Program& program, const HandoffCurves& handoff, const Device& device);

  [[nodiscard]] bool is_for(const Program& program, const Device& device) const {
    return &program == program_ && &device == device_;
  }
  [[nodiscard]] const HandoffCurves& handoff() const { return handoff_; }

  /// As `time_kernels`, where the layers run one batch and the ends another.
  void time(const Batch& in_layers, const Batch& at_ends, std::span<double> seconds) const;

 private:
  template <typename Curve>
  struct Priced {
    Curve curve;
    std::uint32_t kernel = 0;
    std::uint32_t tokens = 0;  ///< Its place among the counts of both batches.
  };
  struct Routes {
    std::array<TransferCurve, 2> by_eagerness;
    double share = 1;
  };

  const Program* program_;
  const Device* device_;
  HandoffCurves handoff_;
  std::vector<Priced<MatmulCurve>> matmuls_;
  std::vector<Priced<Line>> streams_;
  std::vector<Priced<ExpertCurve>> experts_;
  std::vector<Priced<TransferCurve>> collectives_;
  std::vector<Priced<Routes>> exchanges_;
  std::vector<Priced<const Kernel*>> others_;  ///< Those that need more of a batch than a count.
};

}  // namespace llmsim
