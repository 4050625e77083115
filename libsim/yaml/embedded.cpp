#include "yaml/embedded.hpp"

#include <charconv>
#include <string>

namespace llmsim {
namespace {

std::string_view take_word(std::string_view& nodes) {
  const std::string_view word = nodes.substr(0, nodes.find(embedded_separator));
  nodes.remove_prefix(word.size() + 1);
  return word;
}

std::size_t take_count(std::string_view& nodes) {
  const std::string_view word = take_word(nodes);
  std::size_t count = 0;
  std::from_chars(word.data(), word.data() + word.size(), count);
  return count;
}

void take_node(YamlNode& node, std::string_view& nodes, std::string_view path) {
  node.kind = static_cast<YamlNode::Kind>(take_count(nodes));
  node.children.resize(take_count(nodes));
  node.origin.reserve(path.size() + 8);
  node.origin.append(path).append(":").append(take_word(nodes));
  node.key = take_word(nodes);
  node.text = take_word(nodes);
  for (YamlNode& child : node.children) take_node(child, nodes, path);
}

}  // namespace

YamlNode document_of(const EmbeddedFile& file) {
  std::string_view nodes = file.nodes;
  YamlNode root;
  take_node(root, nodes, file.path);
  return root;
}

}  // namespace llmsim
