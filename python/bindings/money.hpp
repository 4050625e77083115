#pragma once

#include <pybind11/pybind11.h>

namespace llmsim::bindings {

/// Adds `tco`, `hardware`, `plan` and `sensitivity`.
void define_money_functions(pybind11::module_& module);

}  // namespace llmsim::bindings
