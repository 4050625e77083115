#pragma once

#include <span>
#include <string_view>

#include "yaml/document.hpp"

namespace llmsim {

/// A file of the catalogue. yaml-cpp would take longer over an engine's than a search does, so the
/// build parses them.
struct EmbeddedFile {
  std::string_view path;  ///< From the root of the repository, as in `models/dbrx.yaml`.
  /// Its nodes, each before its children: the kind, the count of children, the line, the key and
  /// the text, each ended by `embedded_separator`.
  std::string_view nodes;
};

inline constexpr char embedded_separator = '\x1F';

/// The catalogue, sorted by path. Its definition is written by tools/embed_catalogue.cpp.
[[nodiscard]] std::span<const EmbeddedFile> embedded_files();

/// What `parse_document` gave for the file.
[[nodiscard]] YamlNode document_of(const EmbeddedFile& file);

}  // namespace llmsim
