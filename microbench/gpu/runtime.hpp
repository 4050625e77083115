#pragma once

// The CUDA runtime, with owners for its handles and exceptions for its errors.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "host/formats.hpp"
#include "host/reference.hpp"

namespace microbench {

/// Throws if `call` failed: Unsupported for want of memory, else std::runtime_error.
void check(cudaError_t status, std::string_view call);

/// Calls a library's function to release a handle. Nothing can be done if that fails.
template <auto release>
struct Releaser {
  template <typename Handle>
  void operator()(Handle handle) const {
    static_cast<void>(release(handle));
  }
};

/// The owner of a library's handle, which is a pointer.
template <typename Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

/// Makes a GPU the current one, on which streams, events and buffers are made and used.
void select_gpu(int gpu);

/// A stream apart from the default one. Wait for its work before reading or filling a Buffer.
[[nodiscard]] Stream make_stream();

/// An event recorded now in `stream`.
[[nodiscard]] Event record_event(cudaStream_t stream);

/// Waits for `stop`, and returns the microseconds since `start`.
[[nodiscard]] double elapsed_us(const Event& start, const Event& stop);

/// GPU memory, aligned to 256 bytes. Its GPU must be the current one when it is used.
class Buffer {
 public:
  /// Holds anything at first.
  explicit Buffer(std::int64_t bytes);

  /// Holds `period` over and over.
  Buffer(std::int64_t bytes, const std::vector<std::uint8_t>& period);

  /// The address `offset` bytes in.
  [[nodiscard]] void* at(std::int64_t offset = 0) const {
    return static_cast<std::byte*>(memory_.get()) + offset;
  }

  /// Sets every byte, and waits until that is done.
  void fill(std::uint8_t byte) const;

  /// Fills with NaNs, so that a kernel that writes nothing fails its check.
  void poison() const { fill(0xff); }

  /// The element at `index` of an array of T.
  template <typename T>
  [[nodiscard]] T read(std::int64_t index) const {
    T value{};
    check(cudaMemcpy(&value, at(index * sizeof value), sizeof value, cudaMemcpyDeviceToHost),
          "cudaMemcpy");
    return value;
  }

  /// Throws unless the BF16 array that begins at element `start` is as expected.
  void verify_bf16(const std::vector<Expected>& expected, std::int64_t start = 0) const;

 private:
  std::int64_t bytes_;
  Owned<void*, cudaFree> memory_;
};

/// Puts call number `call` of a case into a stream.
using Enqueue = std::function<void(cudaStream_t stream, int call)>;

/// The median microseconds of one call, from replays of a graph of `calls`. It ends with `reset`
/// and one more replay, which leaves the results to check.
[[nodiscard]] double time_graph(int calls, const Enqueue& enqueue,
                                const std::function<void()>& reset);

}  // namespace microbench
