#include "specs/file_texts.hpp"

#include <optional>

#include "yaml/references.hpp"
#include "yaml/settings.hpp"
#include "yaml/writer.hpp"

namespace llmsim {
namespace {

/// The entries of a map of maps and scalars, for a file in `folder`.
void write_system(YamlWriter& out, const YamlNode& map, const std::filesystem::path& folder) {
  for (const YamlNode& node : map.children) {
    if (node.kind == YamlNode::Kind::map) {
      out.map(node.key, [&] { write_system(out, node, folder); });
    } else if (node.kind == YamlNode::Kind::scalar) {
      const std::string part = map.key.empty() ? "system" : map.key;
      const std::optional<Shelf> shelf = shelf_of(node.key != "extends" ? part + "." + node.key
                                                  : map.key.empty()     ? part
                                                                        : "system." + part);
      out.put(node.key, shelf ? written_in(*shelf, node.text, folder) : node.text);
    } else {
      out.put(node.key, std::nullopt);
    }
  }
}

}  // namespace

std::string extended_system_text(const std::string& name, const Settings& settings,
                                 const std::filesystem::path& folder) {
  const std::string written = anchored(Shelf::systems, name, ".");
  YamlNode document{.kind = YamlNode::Kind::map};
  document.child("extends") = {.kind = YamlNode::Kind::scalar,
                               .key = "extends",
                               .text = catalogue_name(Shelf::systems, written).value_or(written)};

  for (const Setting& setting : settings_under("system", settings))
    apply_setting(document, setting);
  for (const char* key : {"gpu", "costs"}) {
    if (const YamlNode* part = document.find(key); part && part->kind == YamlNode::Kind::scalar) {
      const YamlNode parent{.kind = YamlNode::Kind::scalar, .key = "extends", .text = part->text};
      document.child(key) = {.kind = YamlNode::Kind::map, .key = key, .children = {parent}};
    }
    for (const Setting& setting : settings_under(key, settings))
      apply_setting(document.child(key), setting);
  }

  return yaml_file([&](YamlWriter& out) { write_system(out, document, folder); });
}

std::string engine_text_in(std::string text, const std::filesystem::path& folder) {
  const YamlNode document = parse_document(text, "the engine");
  if (const YamlNode* parent = document.find("extends")) {
    const std::size_t start = text.find("extends:");
    const std::string moved = written_in(Shelf::engines, parent->text, folder);
    text.replace(start, text.find('\n', start) - start, "extends: " + yaml_string(moved));
  }
  return text;
}

}  // namespace llmsim
