#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "llmsim/catalogue.hpp"
#include "yaml/document.hpp"
#include "yaml/lookup.hpp"

namespace llmsim {

// A reference is a catalogue name or a path. What it means depends on the folder of whoever wrote
// it: a file's own, "." for a flag or a table's cell, and an empty one for a built-in file.

/// The reference that means the same from the working folder, to every loader. A user's entry of
/// that name becomes a path. Throws InputError if there is one in another letter case.
[[nodiscard]] std::string anchored(Shelf shelf, const std::string& written,
                                   const std::filesystem::path& folder);

/// The reverse: an anchored reference as a file in `folder` must write it. A path is relative.
[[nodiscard]] std::string written_in(Shelf shelf, const std::string& reference,
                                     const std::filesystem::path& folder);

/// Either of those.
using Rewrite = std::string (*)(Shelf, const std::string&, const std::filesystem::path&);

/// The shelf to which a keyword, a table's column or a setting's path refers, if any.
[[nodiscard]] std::optional<Shelf> shelf_of(std::string_view key);

/// Rewrites each reference among a map of keywords.
void rewrite_references(YamlNode& keywords, Rewrite rewrite, const std::filesystem::path& folder);

/// The setting, rewritten if its value is a reference.
[[nodiscard]] Setting rewritten(Setting setting, Rewrite rewrite,
                                const std::filesystem::path& folder);

/// Anchors the cells of a table, and looks at the working folder once for each name.
class CellAnchor {
 public:
  void operator()(YamlNode& cell);

 private:
  std::map<std::pair<Shelf, std::string>, std::string> meanings_;
};

}  // namespace llmsim
