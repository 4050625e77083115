#include "graph/program.hpp"

#include <algorithm>
#include <bit>

namespace llmsim {

Program::Program(std::span<const Segment> segments) {
  distinct_.reserve(Segment::capacity / 2);
  instructions_.reserve(Segment::capacity);
  routines_.reserve(segments.size());
  for (const Segment& segment : segments) {
    std::uint64_t on_network = 0;
    for (std::size_t i = 0; i < segment.operators.size(); ++i) {
      const Operator& op = segment.operators[i];
      const auto place =
          std::ranges::find_if(distinct_,
                               [&](const Operator& other) {
                                 return other.tokens == op.tokens && other.work == op.work;
                               }) -
          distinct_.begin();
      if (place == std::ssize(distinct_)) distinct_.push_back(op);
      instructions_.push_back(
          {.work = static_cast<std::uint16_t>(place),
           .on_network = op.on_network(),
           .needs = segment.needs[i] & (op.on_network() ? ~on_network : on_network)});
      if (op.on_network()) on_network |= std::uint64_t{1} << i;
    }
    routines_.push_back({.end = instructions_.size(), .distinct = distinct_.size()});
  }
}

SegmentTimes Program::run(const Batch& batch, std::size_t overlapped, const Device& device) const {
  // Seconds, as plain numbers: zeroing these would take as long as the rest.
  std::array<double, SegmentTimes().size() * Segment::capacity> costs;
  std::array<double, Segment::capacity> ends;
  const std::size_t halved = overlapped > 0 ? routines_[overlapped - 1].distinct : 0;
  const Batch half = halved > 0 ? half_of(batch) : Batch{};
  time_operators(std::span(distinct_).first(halved), half, device, costs);
  time_operators(std::span(distinct_).subspan(halved), batch, device,
                 std::span(costs).subspan(halved));

  SegmentTimes times;
  std::size_t next = 0;
  for (std::size_t segment = 0; segment < routines_.size(); ++segment) {
    const auto own = std::span(instructions_).subspan(next, routines_[segment].end - next);
    next += own.size();
    if (segment < overlapped) {
      double gpu = 0;
      double fabric = 0;
      for (const Instruction& op : own) (op.on_network ? fabric : gpu) += costs[op.work];
      times[segment] =
          2 * (std::max(gpu, fabric) + device.serving.overlap_loss * std::min(gpu, fabric)) *
          second;
      continue;
    }
    double gpu_free = 0;
    double fabric_free = 0;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const Instruction& op = own[i];
      double start = op.on_network ? fabric_free : gpu_free;
      for (std::uint64_t needs = op.needs; needs != 0; needs &= needs - 1)
        start = std::max(start, ends[static_cast<std::size_t>(std::countr_zero(needs))]);
      ends[i] = start + (op.work < halved
                             ? operator_cost(distinct_[op.work], batch, device).time.in(second)
                             : costs[op.work]);
      (op.on_network ? fabric_free : gpu_free) = ends[i];
    }
    times[segment] = std::max(gpu_free, fabric_free) * second;
  }
  return times;
}

}  // namespace llmsim
