#include "gpu/runtime.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "host/plan.hpp"
#include "host/report.hpp"

namespace microbench {
namespace {

using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
using Executable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

Executable capture(cudaStream_t stream, int calls, const Enqueue& enqueue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "cudaStreamBeginCapture");
  cudaGraph_t captured = nullptr;
  try {
    for (int call = 0; call < calls; ++call) enqueue(stream, call);
  } catch (...) {
    // A capture left open would make every later case fail.
    if (cudaStreamEndCapture(stream, &captured) == cudaSuccess) cudaGraphDestroy(captured);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(stream, &captured), "cudaStreamEndCapture");
  const Graph graph(captured);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0), "cudaGraphInstantiate");
  return Executable(executable);
}

/// The microseconds of each of `count` replays. They are all queued before the first is awaited,
/// behind one that is not timed, so that the GPU does not wait for the host.
std::vector<double> replay(const Executable& graph, cudaStream_t stream, int count) {
  std::vector<Event> ends;
  for (int index = 0; index <= count; ++index) {
    check(cudaGraphLaunch(graph.get(), stream), "cudaGraphLaunch");
    ends.push_back(record_event(stream));
  }
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  std::vector<double> times(count);
  for (int index = 0; index < count; ++index) {
    times[index] = elapsed_us(ends[index], ends[index + 1]);
  }
  return times;
}

}  // namespace

void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, lest the next kernel launch be blamed.
  const std::string message = std::string(call) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw Unsupported(message);
  throw std::runtime_error(message);
}

void select_gpu(int gpu) { check(cudaSetDevice(gpu), "cudaSetDevice"); }

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
  return Stream(stream);
}

Event record_event(cudaStream_t stream) {
  cudaEvent_t created = nullptr;
  check(cudaEventCreate(&created), "cudaEventCreate");
  Event event(created);
  check(cudaEventRecord(event.get(), stream), "cudaEventRecord");
  return event;
}

double elapsed_us(const Event& start, const Event& stop) {
  check(cudaEventSynchronize(stop.get()), "cudaEventSynchronize");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "cudaEventElapsedTime");
  return 1000.0 * milliseconds;
}

Buffer::Buffer(std::int64_t bytes) : bytes_(bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "cudaMalloc");
  memory_.reset(memory);
}

Buffer::Buffer(std::int64_t bytes, const std::vector<std::uint8_t>& period) : Buffer(bytes) {
  std::int64_t filled = std::min<std::int64_t>(bytes, std::ssize(period));
  check(cudaMemcpy(at(), period.data(), filled, cudaMemcpyHostToDevice), "cudaMemcpy");
  for (; filled < bytes; filled *= 2) {
    check(cudaMemcpy(at(filled), at(), std::min(filled, bytes - filled), cudaMemcpyDeviceToDevice),
          "cudaMemcpy");
  }
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

void Buffer::fill(std::uint8_t byte) const {
  check(cudaMemset(at(), byte, bytes_), "cudaMemset");
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

void Buffer::verify_bf16(const std::vector<Expected>& expected, std::int64_t start) const {
  verify(expected,
         [&](std::int64_t index) { return decode_bf16(read<std::uint16_t>(start + index)); });
}

double time_graph(int calls, const Enqueue& enqueue, const std::function<void()>& reset) {
  const Stream stream = make_stream();
  enqueue(stream.get(), 0);  // Loads the kernel and sets up its library, outside the capture.
  check(cudaStreamSynchronize(stream.get()), "cudaStreamSynchronize");
  const Executable graph = capture(stream.get(), calls, enqueue);

  const double warm_up_us = replay(graph, stream.get(), 1).front();
  const double replay_us = median(replay(graph, stream.get(), sample_count(warm_up_us)));

  reset();
  check(cudaGraphLaunch(graph.get(), stream.get()), "cudaGraphLaunch");
  check(cudaStreamSynchronize(stream.get()), "cudaStreamSynchronize");
  return replay_us / calls;
}

}  // namespace microbench
