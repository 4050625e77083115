#include "yaml/writer.hpp"

#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "catch.hpp"
#include "engines/engine.hpp"
#include "yaml/document.hpp"
#include "yaml/embedded.hpp"

namespace llmsim {
namespace {

void check_reads_back(const std::string& text) {
  const std::string file = yaml_file([&](YamlWriter& out) {
    out.map("block", [&] { out.put(text, text); });
    out.row("row", [&] { out.put(text, std::vector{text, text}); });
  });
  CAPTURE(text, file);
  const YamlNode root = parse_document(file, "f.yaml");
  const YamlNode& entry = root.find("block")->children.at(0);
  const YamlNode& list = root.find("row")->children.at(0);
  const YamlNode alone = parse_document(yaml_string(text), "--set");
  REQUIRE(alone.kind == YamlNode::Kind::scalar);
  REQUIRE(std::vector{entry.key, entry.text, list.key, list.children.at(1).text, alone.text} ==
          std::vector(5, text));
}

TEST_CASE("writer: any text reads back as it was given") {
  for (const char* text : {"",
                           " ",
                           "null",
                           "NULL",
                           "~",
                           "-",
                           "- a",
                           "---",
                           "...",
                           "... a",
                           "a:",
                           "a: b",
                           "a #b",
                           "a?",
                           "[a]",
                           "{a}",
                           "*a",
                           " a ",
                           "it's",
                           "\"",
                           "a\\",
                           "a\nb",
                           "a\rb",
                           "\t",
                           "\x04",
                           "a\u00a0b",
                           "\u0085",
                           "\ufeffa",
                           "\u4e0d \U0001F600"}) {
    check_reads_back(text);
  }
  constexpr std::string_view marks = "a1 .-+/_:#'\",\n";
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text(1 + random() % 3, ' ');
    for (char& c : text) c = marks[random() % marks.size()];
    check_reads_back(text);
  }
}

TEST_CASE("writer: a row and a range keep to one line") {
  const std::string file = yaml_file([](YamlWriter& out) {
    out.list("rows", [&] {
      out.row([&] {
        out.put("on", true);
        out.put("sizes", std::vector{1, 20});
        out.put("absent", std::optional<int>{});
        out.put("release", Quoted{"1.10"});
        out.row("empty", [] {});
      });
    });
    out.put("unset", std::nullopt);
  });
  CHECK(file ==
        "version: 1\nrows:\n  - {on: true, sizes: [1, 20], release: \"1.10\", empty: {}}\n"
        "unset: null\n");
}

bool same_values(const YamlNode& a, const YamlNode& b) {
  return std::tie(a.kind, a.key, a.text) == std::tie(b.kind, b.key, b.text) &&
         std::ranges::equal(a.children, b.children, same_values);
}

TEST_CASE("writer: the catalogue's evidence is written as its file has it") {
  const auto files = embedded_files();
  const auto fitted = std::ranges::find(files, std::string_view("hardware/engines/_fitted.yaml"),
                                        &EmbeddedFile::path);
  REQUIRE(fitted != files.end());
  YamlWriter out;
  out.map([&] { out.map("evidence", [&] { write_evidence(out, load_engine("vllm").evidence); }); });
  const YamlNode file = document_of(*fitted);
  CHECK(
      same_values(parse_document(out.text(), "written").children.front(), *file.find("evidence")));
  CHECK(file.find("version")->origin.starts_with("hardware/engines/_fitted.yaml:"));
}

}  // namespace
}  // namespace llmsim
