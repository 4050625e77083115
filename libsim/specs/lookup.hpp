#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "specs/document.hpp"
#include "specs/fields.hpp"

namespace llmsim {

/// A folder of the catalogue.
enum class Shelf : std::uint8_t {
  gpus,
  systems,
  prices,
  owners,
  engines,
  models,
  scenarios,
  studies
};

/// Whether a reference has a folder or a document's extension, as no catalogue name does.
[[nodiscard]] bool looks_like_path(const std::filesystem::path& path);

/// Refuses a document without a `version` that this llmsim reads, or with too many keys.
void check_version(const Node& document);

/// The document that a catalogue name or a path gives, then the one it `extends`, and so on. Each
/// has had its `version` checked. A relative `extends` starts from the folder of its own file.
[[nodiscard]] std::vector<Node> load_lineage(Shelf shelf, const std::string& name_or_path);

/// A document, with the place that it came from.
struct Layer {
  Node document;
  std::string name;              ///< Its catalogue name, or its file's stem.
  std::filesystem::path folder;  ///< Where the relative paths in it start.
};

/// As `load_lineage`, in the order in which to overlay them: the furthest ancestor first. None
/// keeps its `version` or `extends`.
[[nodiscard]] std::vector<Layer> load_layers(Shelf shelf, const std::string& name_or_path);

/// The same, for a name or a path that `reference` gives inside a file in `folder`.
[[nodiscard]] std::vector<Layer> load_layers(Shelf shelf, const Field& reference,
                                             const std::filesystem::path& folder);

/// The layers as one document. Its `name` is never inherited: it is the last layer's own.
[[nodiscard]] Node flatten(const std::vector<Layer>& layers);

}  // namespace llmsim
