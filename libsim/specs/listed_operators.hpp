#pragma once

// The blocks of a model file that list their operators: read, checked and written.

#include "llmsim/model.hpp"
#include "specs/checker.hpp"
#include "yaml/fields.hpp"
#include "yaml/writer.hpp"

namespace llmsim {

[[nodiscard]] Block read_listed_block(const Field& field);

void write_operators(YamlWriter& out, const Block& block);

// The ranges of each kind, in a file and in an edit alike. Each throws InputError.
void check_shape(const Checker& fields, const Convolution& work);
void check_shape(const Checker& fields, const GroupNorm& work);
void check_shape(const Checker& fields, const FullAttention& work);
void check_shape(const Checker& fields, const Gather& work);

/// Returns a bound on the values that one such layer holds. Throws InputError.
[[nodiscard]] double check_operators(const Checker& fields, const Block& block);

}  // namespace llmsim
