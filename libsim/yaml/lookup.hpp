#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "yaml/document.hpp"
#include "yaml/fields.hpp"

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

/// Before a name, asks for the built-in entry whatever the user's folder holds.
inline constexpr std::string_view catalogue_mark = "catalogue:";

/// The built-in entry that a loosely written name means, if any.
[[nodiscard]] std::optional<std::string> catalogue_name(Shelf shelf, std::string written);

/// Whether what is at a path could be an entry: a file, or a model's folder with its config.json.
[[nodiscard]] bool holds_entry(Shelf shelf, const std::filesystem::path& path);

/// Refuses a document without a `version` that this llmsim reads, or with too many keys.
void check_version(const YamlNode& document);

/// The document that a catalogue name or a path gives, then the one it `extends`, and so on. Each
/// has had its `version` checked. A relative `extends` starts from the folder of its own file.
/// A name as the catalogue spells it is the built-in entry, so pass a user's through `anchored`.
[[nodiscard]] std::vector<YamlNode> load_lineage(Shelf shelf, const std::string& name_or_path);

/// A document, with the place that it came from.
struct Layer {
  YamlNode document;
  std::string name;              ///< Its catalogue name, or its file's stem.
  std::filesystem::path folder;  ///< Where the relative paths in it start. Empty if built in.
};

/// Turns a user's file into a document.
using ReadFile = YamlNode (*)(const std::filesystem::path&);

/// As `load_lineage`, in the order in which to overlay them: the furthest ancestor first. None
/// keeps its `version` or `extends`.
[[nodiscard]] std::vector<Layer> load_layers(Shelf shelf, const std::string& name_or_path,
                                             ReadFile read = read_document);

/// The same, for a name or a path that `reference` gives inside a file in `folder`.
[[nodiscard]] std::vector<Layer> load_layers(Shelf shelf, const Field& reference,
                                             const std::filesystem::path& folder,
                                             ReadFile read = read_document);

/// The layers as one document. Its `name` is never inherited: it is the last layer's own.
[[nodiscard]] YamlNode flatten(const std::vector<Layer>& layers);

}  // namespace llmsim
