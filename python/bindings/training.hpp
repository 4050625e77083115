#pragma once

#include <pybind11/pybind11.h>

namespace llmsim::bindings {

/// Adds `train`.
void define_training_functions(pybind11::module_& module);

}  // namespace llmsim::bindings
