#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace llmsim {

// The library's only ways to read the file system. The fuzz targets link others in their place.

enum class DiskEntry : std::uint8_t { absent, file, folder };

/// What is at a path. A pipe or a device counts as a file.
[[nodiscard]] DiskEntry entry_at(const std::filesystem::path& path);

/// The names in a folder, sorted. None if it cannot be listed.
[[nodiscard]] std::vector<std::string> names_in(const std::filesystem::path& folder);

/// The same text for every path to one file.
[[nodiscard]] std::string identity_of(const std::filesystem::path& path);

/// A file's bytes, cut short soon after `most` of them. Tells each ReadLog. Throws InputError.
[[nodiscard]] std::string read_bytes(const std::filesystem::path& path, std::size_t most);

}  // namespace llmsim
