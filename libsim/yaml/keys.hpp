#pragma once

#include <string>
#include <string_view>

#include "yaml/document.hpp"

namespace llmsim {

/// A key as the readers spell it: `HBM Bandwidth` is `hbm_bandwidth`.
[[nodiscard]] std::string plain_key(std::string_view key);

/// Respells the keys of a document. Those that are names stay as written, such as a study's runs
/// and a checkpoint's modules, and so does a key whose plain spelling is taken.
void respell_keys(YamlNode& document);

/// Refuses a map with more keys than any file of llmsim's own formats needs. Looking each of them
/// up would take minutes.
void check_key_counts(const YamlNode& document);

}  // namespace llmsim
