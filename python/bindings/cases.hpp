#pragma once

#include <pybind11/pybind11.h>

namespace llmsim::bindings {

/// Adds the functions that take tables of cases: `predict`, `validate` and `calibrate`.
void define_case_functions(pybind11::module_& module);

}  // namespace llmsim::bindings
