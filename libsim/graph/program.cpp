#include "graph/program.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "graph/tariff.hpp"

namespace llmsim {

Program::Program(std::span<const Segment> segments) {
  std::size_t operators = 0;
  for (const Segment& segment : segments) operators += segment.operators.size();
  distinct_.reserve(operators);
  instructions_.reserve(operators);
  routines_.reserve(segments.size());
  boost::container::small_vector<Instruction, 2 * usual_operators> ops;
  for (const Segment& segment : segments) {
    // The ends run whole when the layers run halved, so they share no times with them.
    if (routines_.size() + 2 == segments.size()) layer_kernels_ = distinct_.size();
    ops.clear();
    for (const Operator& op : segment.operators) {
      const auto same = [&](const Kernel& other) {
        return other.tokens == op.tokens && other.work == op.work;
      };
      const auto known = std::span(distinct_).subspan(layer_kernels_);
      const auto place =
          static_cast<std::size_t>(std::ranges::find_if(known, same) - known.begin());
      Instruction instruction{.work = static_cast<std::uint32_t>(layer_kernels_ + place),
                              .on_network = on_network(op)};
      if (place == known.size()) distinct_.push_back({op.work, op.tokens});
      for (const OperatorId need : op.needs) {
        if (on_network(segment.operators[need]) != instruction.on_network)
          instruction.after = std::max<std::uint32_t>(instruction.after, need + 1);
      }
      ops.push_back(instruction);
    }
    add_routine({ops.data(), ops.size()});
  }
  distinct_.shrink_to_fit();
}

void Program::add_routine(std::span<const Instruction> ops) {
  // An operator that does not wait for the last one on the other resource may run beside all those
  // since the one for which it does wait.
  auto first = static_cast<std::uint32_t>(ops.size());
  std::uint32_t last = 0;
  std::array<std::uint32_t, 2> latest{};
  std::array<std::uint32_t, 2> awaited{};
  for (std::uint32_t i = 0; i < ops.size(); ++i) {
    const std::size_t own = ops[i].on_network ? 1 : 0;
    awaited[own] = std::max(awaited[own], ops[i].after);
    latest[own] = i + 1;
    if (awaited[own] >= latest[1 - own]) continue;
    first = std::min(first, awaited[own]);
    last = i + 1;
  }
  const auto forked = [&](std::size_t i) { return i >= first && i < last; };
  const auto add_alone = [&](bool on_network) {
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (!forked(i) && ops[i].on_network == on_network) instructions_.push_back(ops[i]);
    }
    return instructions_.size();
  };
  Routine routine{.gpu = add_alone(false), .fabric = add_alone(true)};
  for (std::size_t i = first; i < last; ++i)
    instructions_.emplace_back(ops[i]).after = std::max(ops[i].after, first) - first;
  routine.fork = instructions_.size();
  routines_.push_back(routine);
}

SegmentTimes Program::run(const Batch& batch, bool overlap, const Device& device,
                          const Tariff* tariff) const {
  // Seconds, as plain numbers: zeroing these would take as long as the rest.
  boost::container::small_vector<double, 4096> scratch(distinct_.size() + 1 + instructions_.size(),
                                                       boost::container::default_init);
  const std::span costs(scratch.data(), distinct_.size());
  double* const ends = scratch.data() + distinct_.size();
  ends[0] = 0;

  const Batch part = overlap ? half_of(batch) : batch;
  if (tariff != nullptr) {
    tariff->time(part, batch, costs);
  } else {
    time_kernels(kernels().first(layer_kernels_), part, device, costs);
    time_kernels(kernels().subspan(layer_kernels_), batch, device, costs.subspan(layer_kernels_));
  }

  SegmentTimes times;
  std::size_t next = 0;
  const auto sum_until = [&](std::size_t end) {
    double sum = 0;
    for (; next < end; ++next) sum += costs[instructions_[next].work];
    return sum;
  };
  const std::size_t count = routines_.size();
  for (std::size_t segment = 0; segment < count; ++segment) {
    const Routine& routine = routines_[segment];
    double gpu = sum_until(routine.gpu);
    double fabric = sum_until(routine.fabric);
    const auto fork = std::span(instructions_).subspan(next, routine.fork - next);
    next = routine.fork;
    if (overlap && segment + 2 < count) {
      for (const Instruction& op : fork) (op.on_network ? fabric : gpu) += costs[op.work];
      times[segment] =
          2 * (std::max(gpu, fabric) + device.serving.overlap_loss * std::min(gpu, fabric)) *
          second;
      continue;
    }
    const double alone = std::exchange(gpu, 0) + std::exchange(fabric, 0);
    double* end = ends;
    for (const Instruction& op : fork) {
      const double cost = costs[op.work];
      if (op.on_network) {
        *++end = fabric = std::max(fabric, ends[op.after]) + cost;
      } else {
        *++end = gpu = std::max(gpu, ends[op.after]) + cost;
      }
    }
    times[segment] = (alone + std::max(gpu, fabric)) * second;
  }
  return times;
}

}  // namespace llmsim
