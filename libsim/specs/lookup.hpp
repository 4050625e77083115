#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "specs/document.hpp"

namespace llmsim {

/// A folder of the catalogue.
enum class Shelf : std::uint8_t { gpus, systems, prices, engines, models };

/// The document that a catalogue name or a path gives, then the one it `extends`, and so on. Each
/// has had its `version` checked. A relative `extends` starts from the folder of its own file.
[[nodiscard]] std::vector<Node> load_lineage(Shelf shelf, const std::string& name_or_path);

}  // namespace llmsim
