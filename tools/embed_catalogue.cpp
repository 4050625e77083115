// Parses the catalogue's files into one C++ source, so that the library needs no data folder.
// Usage: embed_catalogue ROOT OUTPUT PATH...

#include <exception>
#include <fstream>
#include <iostream>
#include <span>
#include <sstream>

#include "yaml/embedded.hpp"

namespace {

void write_node(std::ostream& out, const llmsim::YamlNode& node) {
  const auto write = [&](const auto&... words) {
    ((out << words << llmsim::embedded_separator), ...);
  };
  write(static_cast<int>(node.kind), node.children.size(),
        node.origin.substr(node.origin.rfind(':') + 1), node.key, node.text);
  for (const llmsim::YamlNode& child : node.children) write_node(out, child);
}

}  // namespace

int main(int count, char** words) try {
  const std::span arguments(words, static_cast<std::size_t>(count));
  std::ostringstream out;
  out << "#include \"yaml/embedded.hpp\"\n\n"
         "std::span<const llmsim::EmbeddedFile> llmsim::embedded_files() {\n"
         "  static constexpr EmbeddedFile files[] = {\n";
  for (const char* path : arguments.subspan(3)) {
    std::ostringstream text;
    text << std::ifstream(std::filesystem::path(arguments[1]) / path).rdbuf();
    out << "      {\"" << path << R"(", R"embedded()";
    write_node(out, llmsim::parse_document(text.str(), path));
    out << ")embedded\"},\n";
  }
  out << "  };\n  return files;\n}\n";
  return std::ofstream(arguments[2]) << out.str() << std::flush ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
