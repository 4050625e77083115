#pragma once

#include <filesystem>
#include <string>

#include "llmsim/catalogue.hpp"

namespace llmsim {

/// The text of a file in `folder` that extends a system with some settings.
[[nodiscard]] std::string extended_system_text(const std::string& name, const Settings& settings,
                                               const std::filesystem::path& folder);

/// The text of a calibrated engine, as a file in `folder` must hold it.
[[nodiscard]] std::string engine_text_in(std::string text, const std::filesystem::path& folder);

}  // namespace llmsim
