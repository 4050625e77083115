#pragma once

#include <filesystem>
#include <vector>

#include "llmsim/study.hpp"
#include "studies/study_sides.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// One scenario over another, before either is searched.
struct Claim {
  StudyRow row;
  NamedScenario of;
  NamedScenario over;
};

/// The row `heading`, with the sides that `field` names in a file in `folder`. Throws InputError.
[[nodiscard]] Claim read_claim(StudyRow heading, const Field& field,
                               const std::filesystem::path& folder);

/// Each side of a table over its first, per GPU and per dollar. Throws InputError.
[[nodiscard]] std::vector<Claim> read_table_claims(const Field& table,
                                                   const std::filesystem::path& folder);

/// The claim's row, with its sides searched.
[[nodiscard]] StudyRow simulate_claim(const Claim& claim, bool projected, StudySides& sides,
                                      const Progress& progress);

/// Splits the claim's projected ratio over its measured one. It must have both.
[[nodiscard]] std::vector<DistanceCause> distance_of(const Claim& claim, StudySides& sides,
                                                     const Progress& progress);

}  // namespace llmsim
