#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/segment.hpp"
#include "specs/layout.hpp"

namespace llmsim {

class Tariff;

/// The time of one pass through each segment of a model.
using SegmentTimes = std::array<Time, max_blocks + 2>;

/// Segments in the form in which they are timed. Layers of different kinds share most of their
/// operators, and each distinct one is timed once.
class Program {
 public:
  Program() = default;
  /// The last two segments are the ends of the model.
  explicit Program(std::span<const Segment> segments);

  /// Those of the layers, and then those of the ends.
  [[nodiscard]] std::span<const Kernel> kernels() const { return distinct_; }
  [[nodiscard]] std::size_t layer_kernels() const { return layer_kernels_; }

  /// An operator starts when its inputs are ready and its resource, the GPU or the fabric, is free:
  /// so a segment takes no less than its longest path, nor than its busiest resource. With
  /// `overlap`, the layers run as two micro-batches, one on the GPU while the other is on the
  /// fabric. A tariff gives the same times sooner. Allocates nothing, unless edits have added
  /// thousands of operators.
  [[nodiscard]] SegmentTimes run(const Batch& batch, bool overlap, const Device& device,
                                 const Tariff* tariff = nullptr) const;

 private:
  struct Instruction {
    std::uint32_t work = 0;  ///< Its place among the distinct operators.
    /// Each resource runs in order, so only the last need on the other one matters. This counts
    /// the operators up to that one; 0 for none.
    std::uint32_t after = 0;
    bool on_network = false;
  };
  /// Where a segment's instructions end: first those that run alone on the GPU, then those that
  /// run alone on the fabric, and then the stretch in which the two may work at once.
  struct Routine {
    std::size_t gpu = 0;
    std::size_t fabric = 0;
    std::size_t fork = 0;
  };

  void add_routine(std::span<const Instruction> ops);

  std::vector<Kernel> distinct_;
  std::size_t layer_kernels_ = 0;
  std::vector<Instruction> instructions_;
  std::vector<Routine> routines_;
};

}  // namespace llmsim
