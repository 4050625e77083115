#pragma once

#include <pybind11/pybind11.h>

#include <vector>

#include "llmsim/calibration.hpp"
#include "yaml/fields.hpp"

namespace llmsim::bindings {

[[nodiscard]] std::vector<CaseTable> read_tables(const pybind11::list& tables);

/// The flags that fill cells are read here first, so that a mistake is not blamed on every row.
[[nodiscard]] CaseOptions read_case_options(const Field& flags, const pybind11::list& pairs);

/// Adds the functions that take tables of cases: `predict`, `validate` and `calibrate`.
void define_case_functions(pybind11::module_& module);

}  // namespace llmsim::bindings
