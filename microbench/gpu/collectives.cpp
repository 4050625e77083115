// NCCL collectives among the GPUs of this machine.
//
// One thread drives every GPU. NCCL's manual warns that launching graphs can then deadlock, so
// these calls are not captured. They wait behind a delay instead, while the host queues them.

#include <nccl.h>

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <string>

#include "gpu/benchmarks.hpp"
#include "gpu/kernels.hpp"
#include "gpu/runtime.hpp"

namespace microbench {
namespace {

constexpr int calls = 10;                          // In one sample.
constexpr std::int64_t delay_cycles = 10'000'000;  // Five milliseconds or more.
constexpr double delay_us = 5000;
constexpr std::int64_t buffer_bytes = 2 * largest_collective_bytes;

/// After a failure it aborts, since destroying would wait for calls that may never end.
ncclResult_t release(ncclComm_t communicator) {
  return std::uncaught_exceptions() > 0 ? ncclCommAbort(communicator)
                                        : ncclCommDestroy(communicator);
}

using Communicator = Owned<ncclComm_t, release>;

void check_nccl(ncclResult_t status, std::string_view call) {
  if (status == ncclSuccess) return;
  throw std::runtime_error(std::string(call) + ": " + ncclGetErrorString(status));
}

/// One GPU's part in a group. Its number is both its rank and its device.
struct Rank {
  int gpu;
  Pattern data;
  Buffer input;
  Buffer output;
  Stream stream;
  Communicator communicator;
};

using Group = std::vector<Rank>;

Group make_group(int gpus) {
  Group group;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    select_gpu(gpu);
    const Pattern data(Format::bf16, 1 + gpu);
    group.push_back(
        {gpu, data, Buffer(buffer_bytes, data.period()), Buffer(buffer_bytes), make_stream()});
  }
  std::vector<ncclComm_t> communicators(gpus);
  check_nccl(ncclCommInitAll(communicators.data(), gpus, nullptr), "ncclCommInitAll");
  for (Rank& rank : group) rank.communicator.reset(communicators[rank.gpu]);
  return group;
}

/// Adds one rank's calls to the open group, for the data from element `start` of its buffers.
ncclResult_t post(const CollectiveShape& shape, const Rank& rank, std::int64_t start) {
  const auto input = [&](int peer) {
    return rank.input.at(bytes_of(Format::bf16, start + peer * shape.share()));
  };
  const auto output = [&](int peer) {
    return rank.output.at(bytes_of(Format::bf16, start + peer * shape.share()));
  };
  ncclComm_t comm = rank.communicator.get();
  cudaStream_t stream = rank.stream.get();
  if (shape.op == Collective::all_reduce) {
    return ncclAllReduce(input(0), output(0), shape.elements, ncclBfloat16, ncclSum, comm, stream);
  }
  if (shape.op == Collective::all_gather) {
    return ncclAllGather(input(0), output(0), shape.share(), ncclBfloat16, comm, stream);
  }
  if (shape.op == Collective::reduce_scatter) {
    return ncclReduceScatter(input(0), output(0), shape.share(), ncclBfloat16, ncclSum, comm,
                             stream);
  }
  ncclResult_t status = ncclSuccess;
  for (int peer = 0; peer < shape.gpus && status == ncclSuccess; ++peer) {
    status = ncclSend(input(peer), shape.share(), ncclBfloat16, peer, comm, stream);
    if (status != ncclSuccess) break;
    status = ncclRecv(output(peer), shape.share(), ncclBfloat16, peer, comm, stream);
  }
  return status;
}

/// Queues one collective on every GPU. The NCCL group is closed even after an error.
void enqueue(const CollectiveShape& shape, const Group& group, std::int64_t start) {
  check_nccl(ncclGroupStart(), "ncclGroupStart");
  ncclResult_t status = ncclSuccess;
  for (const Rank& rank : group) {
    if (status == ncclSuccess) status = post(shape, rank, start);
  }
  const ncclResult_t launched = ncclGroupEnd();
  check_nccl(status, name_of(shape.op));
  check_nccl(launched, "ncclGroupEnd");
}

std::vector<Event> record_events(const Group& group) {
  std::vector<Event> events;
  for (const Rank& rank : group) {
    select_gpu(rank.gpu);
    events.push_back(record_event(rank.stream.get()));
  }
  return events;
}

/// The microseconds of one call on the slowest GPU. Successive calls step through the buffers.
double sample_us(const CollectiveShape& shape, const Group& group) {
  for (const Rank& rank : group) {
    select_gpu(rank.gpu);
    check(launch_delay(delay_cycles, rank.stream.get()), "the delay kernel");
  }
  const std::int64_t places = buffer_bytes / bytes_of(Format::bf16, shape.elements);
  enqueue(shape, group, 0);  // Brings the GPUs into step, as their delays end at different times.
  const std::vector<Event> starts = record_events(group);
  for (int call = 1; call <= calls; ++call) enqueue(shape, group, call % places * shape.elements);
  const std::vector<Event> stops = record_events(group);

  double slowest = 0;
  for (const Rank& rank : group) {
    slowest = std::max(slowest, elapsed_us(starts[rank.gpu], stops[rank.gpu]));
  }
  return slowest / calls;
}

double time_collective(const CollectiveShape& shape, const Group& group) {
  std::vector<Operand> inputs;
  for (const Rank& rank : group) {
    select_gpu(rank.gpu);
    rank.output.poison();
    inputs.push_back({rank.data, shape.elements});
  }
  // NCCL connects the GPUs in an operation's first call, which is not timed even in a sample.
  const double warm_up_us = delay_us + calls * sample_us(shape, group);
  std::vector<double> samples(sample_count(warm_up_us));
  std::ranges::generate(samples, [&] { return sample_us(shape, group); });

  for (const Rank& rank : group) {  // Checks the second place, which only timed calls write.
    select_gpu(rank.gpu);
    rank.output.verify_bf16(expect_collective(shape, inputs, rank.gpu), shape.elements);
  }
  return median(samples);
}

}  // namespace

std::string nccl_version() {
  int code = 0;
  check_nccl(ncclGetVersion(&code), "ncclGetVersion");
  return library_version(code);
}

void measure_collectives(const DeviceInfo& device, Report& report) {
  if (device.gpus < 2) throw Unsupported("there is one GPU");
  for (const int gpus : group_sizes(device.gpus)) {
    const Group group = make_group(gpus);
    for (const CollectiveShape& shape : collective_plan(gpus)) {
      // A failure ends the collectives, since it may leave some GPUs waiting for the others.
      const double time_us = time_collective(shape, group);
      report.record(case_of(shape), [&] { return time_us; });
    }
  }
}

}  // namespace microbench
