#pragma once

#include <filesystem>

#include "llmsim/study.hpp"
#include "specs/fields.hpp"

namespace llmsim {

/// Fills in the row that compares the scenarios `of` and `over`, which a file in `folder` names,
/// and adds their assumptions to those known. Throws InputError.
void compare_row(StudyRow& row, const Field& field, const std::filesystem::path& folder,
                 const Settings& settings, std::vector<Assumption>& assumptions,
                 const Progress& progress);

}  // namespace llmsim
