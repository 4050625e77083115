#pragma once

#include <functional>

namespace llmsim {

/// Told the share of a long job that is done, many times a second, on the calling thread. If it
/// throws, the job stops and the exception reaches the caller.
using Progress = std::function<void(double done)>;

}  // namespace llmsim
