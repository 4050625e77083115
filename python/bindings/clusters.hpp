#pragma once

#include <pybind11/pybind11.h>

namespace llmsim::bindings {

/// Adds the functions behind `cluster`.
void define_cluster_functions(pybind11::module_& module);

}  // namespace llmsim::bindings
