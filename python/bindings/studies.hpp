#pragma once

#include <pybind11/pybind11.h>

namespace llmsim::bindings {

/// Adds `compare`, `study` and the functions on scenario files.
void define_study_functions(pybind11::module_& module);

}  // namespace llmsim::bindings
