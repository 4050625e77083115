#include "base/disk.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/read_log.hpp"
#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {

DiskEntry entry_at(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return DiskEntry::folder;
  return std::filesystem::exists(path, ignored) ? DiskEntry::file : DiskEntry::absent;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

std::string identity_of(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path canonical = std::filesystem::canonical(path, ignored);
  return (canonical.empty() ? path : canonical).string();  // A pipe has none.
}

std::string read_bytes(const std::filesystem::path& path, std::size_t most) {
  ReadLog::note(path);
  std::ifstream file(path, std::ios::binary);
  // In pieces, since a pipe has no size to ask for.
  std::string bytes;
  std::array<char, 16384> piece{};
  while (file && bytes.size() <= most) {
    file.read(piece.data(), piece.size());
    bytes.append(piece.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.is_open() || file.bad()) throw InputError(one_line(path.string()) + ": cannot be read");
  return bytes;
}

}  // namespace llmsim
