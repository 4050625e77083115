#include "graph/program.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace llmsim {

Program::Program(std::span<const Segment> segments) {
  distinct_.reserve(usual_operators);
  instructions_.reserve(segments.size() * usual_operators);
  routines_.reserve(segments.size());
  for (const Segment& segment : segments) {
    for (const Operator& op : segment.operators) {
      const auto same = [&](const Kernel& other) {
        return other.tokens == op.tokens && other.work == op.work;
      };
      Instruction instruction{.work = static_cast<std::uint32_t>(
                                  std::ranges::find_if(distinct_, same) - distinct_.begin()),
                              .on_network = on_network(op)};
      if (instruction.work == distinct_.size()) distinct_.push_back({op.work, op.tokens});
      for (const OperatorId need : op.needs) {
        if (on_network(segment.operators[need]) != instruction.on_network)
          instruction.after = std::max<std::uint32_t>(instruction.after, need + 1);
      }
      instructions_.push_back(instruction);
    }
    routines_.push_back({.end = instructions_.size(), .distinct = distinct_.size()});
  }
}

SegmentTimes Program::run(const Batch& batch, std::size_t overlapped, const Device& device) const {
  // Seconds, as plain numbers: zeroing these would take as long as the rest.
  boost::container::small_vector<double, 4096> scratch(distinct_.size() + 1 + instructions_.size(),
                                                       boost::container::default_init);
  const std::span costs(scratch.data(), distinct_.size());
  double* const ends = scratch.data() + distinct_.size();
  ends[0] = 0;

  const std::span kernels(distinct_);
  const std::size_t halved = overlapped > 0 ? routines_[overlapped - 1].distinct : 0;
  if (halved > 0) time_kernels(kernels.first(halved), half_of(batch), device, costs);
  time_kernels(kernels.subspan(halved), batch, device, costs.subspan(halved));

  SegmentTimes times;
  std::size_t next = 0;
  for (std::size_t segment = 0; segment < routines_.size(); ++segment) {
    const auto own = std::span(instructions_).subspan(next, routines_[segment].end - next);
    next += own.size();
    double gpu = 0;
    double fabric = 0;
    if (segment < overlapped) {
      for (const Instruction& op : own) (op.on_network ? fabric : gpu) += costs[op.work];
      times[segment] =
          2 * (std::max(gpu, fabric) + device.serving.overlap_loss * std::min(gpu, fabric)) *
          second;
      continue;
    }
    if (halved > 0) {
      for (const Instruction& op : own) {
        // The ends of the model run whole, even what they share with the halved layers.
        if (op.work < halved)
          time_kernels(kernels.subspan(op.work, 1), batch, device, costs.subspan(op.work));
      }
    }
    double* end = ends;
    for (const Instruction& op : own) {
      const double cost = costs[op.work];
      if (op.on_network) {
        *++end = fabric = std::max(fabric, ends[op.after]) + cost;
      } else {
        *++end = gpu = std::max(gpu, ends[op.after]) + cost;
      }
    }
    times[segment] = std::max(gpu, fabric) * second;
  }
  return times;
}

}  // namespace llmsim
