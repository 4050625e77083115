// Linked in place of libsim/base/disk.cpp.

#include "memory_disk.hpp"

#include "base/disk.hpp"

namespace llmsim {
namespace {

std::string held_path;
std::string held_bytes;

}  // namespace

std::string fuzz::only_file(std::string_view name, std::string_view bytes) {
  held_bytes = bytes;
  return held_path = name;
}

DiskEntry entry_at(const std::filesystem::path& path) {
  return path == held_path ? DiskEntry::file : DiskEntry::absent;
}

std::vector<std::string> names_in(const std::filesystem::path& /*folder*/) { return {held_path}; }

std::string identity_of(const std::filesystem::path& path) { return path.string(); }

std::string read_bytes(const std::filesystem::path& /*path*/, std::size_t /*most*/) {
  return held_bytes;
}

}  // namespace llmsim
