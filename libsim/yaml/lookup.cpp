#include "yaml/lookup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <utility>

#include "base/disk.hpp"
#include "base/text.hpp"
#include "llmsim/catalogue.hpp"
#include "llmsim/error.hpp"
#include "yaml/embedded.hpp"
#include "yaml/keys.hpp"
#include "yaml/references.hpp"

namespace llmsim {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr std::size_t max_lineage = 32;

struct ShelfNames {
  std::string_view folder;
  std::string_view noun;
};

ShelfNames names_of(Shelf shelf) {
  constexpr auto all = std::to_array<ShelfNames>({{"hardware/gpus/", "GPU"},
                                                  {"hardware/systems/", "system"},
                                                  {"hardware/prices/", "price"},
                                                  {"hardware/owners/", "owner"},
                                                  {"hardware/engines/", "engine"},
                                                  {"models/", "model"},
                                                  {"scenarios/", "scenario"},
                                                  {"studies/", "study"}});
  return all.at(static_cast<std::size_t>(shelf));
}

/// The entries of a shelf, sorted, without those whose name starts with `_`.
std::vector<std::string_view> listed(Shelf shelf) {
  const std::string_view folder = names_of(shelf).folder;
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with(folder) && file.path[folder.size()] != '_') {
      names.push_back(file.path.substr(folder.size(), file.path.rfind('.') - folder.size()));
    }
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> listed_strings(Shelf shelf) {
  const std::vector<std::string_view> names = listed(shelf);
  return {names.begin(), names.end()};
}

/// The entry of exactly this name, or null. Each is unpacked at its first use and never changes.
const YamlNode* embedded(Shelf shelf, std::string_view name) {
  struct Slot {
    std::mutex mutex;
    std::optional<YamlNode> document;
  };
  const std::span<const EmbeddedFile> files = embedded_files();
  static std::vector<Slot> slots(files.size());

  const std::string path = fmt::format("{}{}.yaml", names_of(shelf).folder, name);
  const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
  if (file == files.end()) {
    return nullptr;
  }
  Slot& slot = slots[static_cast<std::size_t>(file - files.begin())];
  const std::scoped_lock lock(slot.mutex);
  if (!slot.document) {
    slot.document = document_of(*file);
  }
  return &*slot.document;
}

std::vector<std::string> models_that_list(bool operators) {
  std::vector<std::string> names = listed_strings(Shelf::models);
  std::erase_if(names, [&](const std::string& name) {
    const YamlNode* blocks = embedded(Shelf::models, name)->find("blocks");
    return operators !=
           (blocks != nullptr && blocks->children.front().find("operators") != nullptr);
  });
  return names;
}

/// Whether `word` is the first words of `name`, as `gb200` is of `gb200-nvl72`.
bool abbreviates(const std::string& word, std::string_view name) {
  for (std::size_t end = name.find('-'); end != std::string_view::npos;
       end = name.find('-', end + 1)) {
    if (folded(name.substr(0, end)) == word) {
      return true;
    }
  }
  return false;
}

/// A name folded, and without what vendors add to the catalogue's spelling.
std::string without_branding(Shelf shelf, const std::string& written) {
  std::string word = folded(written);
  if (shelf == Shelf::engines) {
    // A table's `TensorRT-LLM` arrives without its ending, which is taken for a version.
    if (word == "tensorrtllm" || word == "tensorrt") return "trtllm";
    if (word == "megatronlm" || word == "megatroncore") return "megatron";
  } else if (shelf == Shelf::systems || shelf == Shelf::gpus) {
    for (const std::string_view brand : {"nvidia", "amd", "instinct", "intel", "google", "hgx"}) {
      if (word.starts_with(brand)) word.erase(0, brand.size());
    }
    if (word.ends_with("sxm4") || word.ends_with("sxm5")) word.pop_back();
  }
  return word;
}

/// The entry that a loosely written name means, or `written` itself when none or several do.
std::string match(Shelf shelf, const std::string& written) {
  const std::string word = without_branding(shelf, written);
  std::vector<std::string_view> candidates;
  for (const std::string_view name : listed(shelf)) {
    if (folded(name) == word) {
      return std::string(name);
    }
    // A name's own variants are no rivals: `a100` is a100-sxm, despite a100-sxm-40gb.
    const bool is_variant =
        !candidates.empty() && name.starts_with(fmt::format("{}-", candidates.back()));
    if (abbreviates(word, name) && !is_variant) {
      candidates.push_back(name);
    }
  }
  // A chip's name alone means its SXM module, and not its PCIe cards.
  const auto sxm = std::ranges::find(candidates, word + "-sxm");
  if (sxm != candidates.end()) return std::string(*sxm);
  // Models are spelt out, since `llama-3.2` must not come to mean whichever size is listed.
  return candidates.size() == 1 && shelf != Shelf::models ? std::string(candidates[0]) : written;
}

/// A layer, and what tells it from every other.
struct Opened {
  Layer layer;
  std::string identity;
};

Opened open(Shelf shelf, const Field& reference, const fs::path& folder, ReadFile read) {
  const std::string written = reference.text();
  std::string meant = written;
  try {
    if (!folder.empty()) meant = anchored(shelf, written, folder);
  } catch (const InputError& error) {
    reference.refuse(error.what());
  }
  if (const std::optional<std::string> name = catalogue_name(shelf, meant)) {
    // The library's own references are exact, and never look at the disk.
    if (meant == *name || !holds_entry(shelf, meant))
      return {{*embedded(shelf, *name), *name, {}}, "catalogue " + *name};
  }
  const fs::path path = folder == "." ? fs::path(written) : folder / written;
  if (written.empty() || entry_at(path) == DiskEntry::absent) {
    if (looks_like_path(written)) {
      reference.refuse(fmt::format("{}: no such file", one_line(path.string())));
    }
    reference.refuse(fmt::format("unknown {} {}; {}", names_of(shelf).noun, in_quotes(written),
                                 suggestion(written, listed(shelf))));
  }
  YamlNode document = read(path);
  const fs::path own = path.has_parent_path() ? path.parent_path() : ".";
  return {{std::move(document), path.stem().string(), own}, identity_of(path)};
}

YamlNode scalar(const std::string& text) {
  YamlNode node;
  node.kind = YamlNode::Kind::scalar;
  node.text = text;
  return node;
}

/// The named layer, then its ancestors.
std::vector<Layer> follow(Shelf shelf, const Field& reference, const fs::path& folder,
                          ReadFile read = read_document) {
  std::vector<Layer> layers;
  std::vector<std::string> seen;
  Opened next = open(shelf, reference, folder, read);
  while (true) {
    check_version(next.layer.document);
    seen.push_back(std::move(next.identity));
    const Layer& layer = layers.emplace_back(std::move(next.layer));
    const std::optional<Field> parent = Field(layer.document, "").find("extends");
    if (!parent) {
      return layers;
    }
    // A file called `vllm` that extends `vllm` cannot mean itself.
    const std::string name = parent->text();
    const bool itself = lower_case(fs::path(seen.back()).filename().string()) == lower_case(name);
    const std::optional<std::string> built_in = itself ? catalogue_name(shelf, name) : std::nullopt;
    next = built_in ? open(shelf, Field(scalar(*built_in), ""), {}, read)
                    : open(shelf, *parent, layer.folder, read);
    if (std::ranges::find(seen, next.identity) != seen.end()) {
      parent->refuse(fmt::format("{} leads back to this file", in_quotes(parent->text())));
    }
    if (layers.size() == max_lineage) {
      parent->refuse(fmt::format("more than {} files extend one another", max_lineage));
    }
  }
}

}  // namespace

void check_version(const YamlNode& document) {
  check_key_counts(document);
  const Field root(document, "");
  const std::optional<Field> version = root.find("version");
  if (!version) {
    root.refuse(fmt::format("has no version; start the file with 'version: {}'", format_version));
  }
  if (const int written = version->integer(); written > format_version) {
    version->refuse(fmt::format("{} is newer than this llmsim, which reads version {}; upgrade it",
                                written, format_version));
  } else if (written < format_version) {
    version->refuse(fmt::format("must be {}, not {}", format_version, written));
  }
}

bool looks_like_path(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return path.has_parent_path() || extension == ".yaml" || extension == ".yml" ||
         extension == ".json";
}

std::optional<std::string> catalogue_name(Shelf shelf, std::string written) {
  if (written.starts_with(catalogue_mark)) written.erase(0, catalogue_mark.size());
  if (embedded(shelf, written) == nullptr) written = match(shelf, written);
  if (embedded(shelf, written) == nullptr) return std::nullopt;
  return written;
}

bool holds_entry(Shelf shelf, const fs::path& path) {
  const DiskEntry entry = entry_at(path);
  if (entry != DiskEntry::folder) return entry == DiskEntry::file;
  return shelf == Shelf::models && entry_at(path / "config.json") == DiskEntry::file;
}

std::vector<YamlNode> load_lineage(Shelf shelf, const std::string& name_or_path) {
  std::vector<YamlNode> documents;
  for (Layer& layer : follow(shelf, Field(scalar(name_or_path), ""), {})) {
    documents.push_back(std::move(layer.document));
  }
  return documents;
}

std::vector<Layer> load_layers(Shelf shelf, const std::string& name_or_path, ReadFile read) {
  return load_layers(shelf, Field(scalar(name_or_path), ""), {}, read);
}

std::vector<Layer> load_layers(Shelf shelf, const Field& reference, const fs::path& folder,
                               ReadFile read) {
  std::vector<Layer> layers = follow(shelf, reference, folder, read);
  std::ranges::reverse(layers);
  for (Layer& layer : layers) {
    layer.document.erase("version");
    layer.document.erase("extends");
  }
  return layers;
}

YamlNode flatten(const std::vector<Layer>& layers) {
  YamlNode merged;
  for (const Layer& layer : layers) {
    overlay(merged, layer.document);
  }
  if (!Field(layers.back().document, "").find("name")) {
    overlay(merged.child("name"), scalar(layers.back().name));
  }
  return merged;
}

std::vector<std::string> model_names() { return models_that_list(false); }
std::vector<std::string> listed_model_names() { return models_that_list(true); }
std::vector<std::string> system_names() { return listed_strings(Shelf::systems); }
std::vector<std::string> engine_names() { return listed_strings(Shelf::engines); }
std::vector<std::string> owner_names() { return listed_strings(Shelf::owners); }
std::vector<std::string> scenario_names() { return listed_strings(Shelf::scenarios); }
std::vector<std::string> study_names() { return listed_strings(Shelf::studies); }

}  // namespace llmsim
