#pragma once

#include "llmsim/hardware.hpp"
#include "llmsim/model.hpp"
#include "llmsim/scenario.hpp"

namespace llmsim {

// Structs that C++ callers fill by hand get the same checks as files. Each throws InputError.

void check(const System& system);
void check(const Model& model);
void check(const Job& job);
/// The ranges alone. Whether a layout divides a model is for specs/layout.hpp.
void check(const Deployment& deployment);
void check(const Search& search);

}  // namespace llmsim
