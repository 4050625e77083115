#pragma once

#include <filesystem>

#include "yaml/document.hpp"

namespace llmsim {

/// The model document at a path. A Hugging Face config, or a folder that holds one, is translated
/// into the keys of a model file, so that settings and `extends` apply to both alike.
[[nodiscard]] YamlNode read_model_document(const std::filesystem::path& path);

}  // namespace llmsim
