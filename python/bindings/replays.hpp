#pragma once

#include <pybind11/pybind11.h>

#include "llmsim/trace.hpp"

namespace llmsim::bindings {

/// From an object whose attributes are arrays, as `Trace` in python/llmsim/_trace.py has them.
[[nodiscard]] Trace read_trace(pybind11::handle columns);

/// Adds `replay` and `summarize_trace`.
void define_replay_functions(pybind11::module_& module);

}  // namespace llmsim::bindings
