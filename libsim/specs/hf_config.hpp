#pragma once

#include <filesystem>

#include "specs/document.hpp"

namespace llmsim {

/// The model document at a path. A Hugging Face config, or a folder that holds one, is translated
/// into the keys of a model file, so that settings and `extends` apply to both alike.
[[nodiscard]] Node read_model_document(const std::filesystem::path& path);

}  // namespace llmsim
