#include "base/disk.hpp"
#include "base/text.hpp"
#include "llmsim/error.hpp"
#include "yaml/document.hpp"
#include "yaml/keys.hpp"

namespace llmsim {

YamlNode read_document(const std::filesystem::path& path) {
  const std::string name = one_line(path.string());
  const DiskEntry entry = entry_at(path);
  if (entry == DiskEntry::folder) throw InputError(name + ": is a folder; expected a file");
  if (entry == DiskEntry::absent) throw InputError(name + ": no such file");
  YamlNode document = parse_document(read_bytes(path, max_json_mib << 20U), name);
  respell_keys(document);
  return document;
}

}  // namespace llmsim
