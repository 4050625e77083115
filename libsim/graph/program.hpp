#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/segment.hpp"
#include "specs/layout.hpp"

namespace llmsim {

/// The time of one pass through each segment of a model.
using SegmentTimes = std::array<Time, max_blocks + 2>;

/// Segments in the form in which they are timed. Layers of different kinds share most of their
/// operators, and each distinct one is timed once.
class Program {
 public:
  Program() = default;
  explicit Program(std::span<const Segment> segments);

  /// An operator starts when its inputs are ready and its resource, the GPU or the fabric, is free:
  /// so a segment takes no less than its longest path, nor than its busiest resource. The first
  /// `overlapped` segments run as two micro-batches, one on the GPU while the other is on the
  /// fabric. Allocates nothing, unless edits have added thousands of operators.
  [[nodiscard]] SegmentTimes run(const Batch& batch, std::size_t overlapped,
                                 const Device& device) const;

 private:
  struct Instruction {
    std::uint32_t work = 0;  ///< Its place among the distinct operators.
    /// Each resource runs in order, so only the last need on the other one matters. This counts
    /// the segment's operators up to that one; 0 for none.
    std::uint32_t after = 0;
    bool on_network = false;
  };
  struct Routine {
    std::size_t end = 0;       ///< In `instructions_`.
    std::size_t distinct = 0;  ///< How many of those this segment and the earlier ones use.
  };

  std::vector<Kernel> distinct_;
  std::vector<Instruction> instructions_;
  std::vector<Routine> routines_;
};

}  // namespace llmsim
