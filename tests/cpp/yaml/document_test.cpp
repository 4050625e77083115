#include <random>
#include <string>

#include "base/text.hpp"
#include "catch.hpp"
#include "specs_scratch.hpp"
#include "yaml/document.hpp"

using namespace llmsim;
using namespace std::string_literals;
using test::refusal;

namespace {

std::string parse_error(const std::string& text) {
  return refusal([&] { return parse_document(text, "f.yaml"); });
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const auto high = static_cast<char>(unit >> 8);
    const auto low = static_cast<char>(unit & 0xFF);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

}  // namespace

TEST_CASE("bytes that only look like UTF-8 are read as Latin-1") {
  CHECK(valid_utf8("\xC0\x80") == "\u00c0\u0080");                      // Overlong.
  CHECK(valid_utf8("\xED\xA0\x80") == "\u00ed\u00a0\u0080");            // A surrogate.
  CHECK(valid_utf8("\xF4\x90\x80\x80") == "\u00f4\u0090\u0080\u0080");  // Beyond U+10FFFF.
  CHECK(valid_utf8("\u00e9\u4e2d\U0010ffff") == "\u00e9\u4e2d\U0010ffff");
}

TEST_CASE("a document reads the same however it was saved") {
  const std::string saved[] = {"a: 1\nb: 5 \u00b5s\n",
                               "\ufeffa: 1\r\nb: 5 \u00b5s\r\n",
                               "a: 1\rb: 5 \u00b5s",
                               "a:\u00a01\nb: 5 \u00b5s",
                               utf16(u"\ufeffa:\u00a01\rb: 5 \u00b5s", false),
                               utf16(u"a:\u00a01\rb: 5 \u00b5s", true),
                               utf16(u"\ufeffa: 1\r\nb: 5 \u00b5s\r\n", false),
                               utf16(u"\ufeffa: 1\nb: 5 \u00b5s\n", true),
                               utf16(u"a: 1\nb: 5 \u00b5s\n", false)};
  for (const std::string& bytes : saved) {
    const YamlNode root = parse_document(bytes, "f.yaml");
    REQUIRE(root.children.size() == 2);
    CHECK(root.children[0].key == "a");
    CHECK(root.children[1].text == "5 \u00b5s");
    CHECK(root.children[1].origin == "f.yaml:2");
  }
  CHECK(parse_document(R"("\_")", "f").text == "\u00a0");
  CHECK(parse_document(R"("é\_")", "f").text == "\u00e9\u00a0");
  // Two of these hold the bytes of a carriage return and of UTF-8's no-break space.
  CHECK(parse_document(utf16(u"a\u4e0d\ua0c2\U0001F600", false), "f").text ==
        "a\u4e0d\ua0c2\U0001F600");
}

TEST_CASE("JSON may have tabs, a bare Infinity and surrogate escapes") {
  const YamlNode root = parse_document(
      "{\n\t\"limit\":[0.0,\tInfinity],\n\t\"none\": null,\n"
      "\t\"face\": \"\\ud83d\\ude00 \\\\ud83d\"\n}",
      "config.json");
  CHECK(root.find("limit")->children.at(1).text == "Infinity");
  CHECK(root.find("none")->kind == YamlNode::Kind::null);
  CHECK(root.find("face")->text == "\U0001F600 \\ud83d");
}

TEST_CASE("a broken document is refused with its file and line") {
  CHECK(parse_error("a: 1\nb: 2\na: 3\n") == "f.yaml:3: the key 'a' is already on line 1");
  CHECK(parse_error(" \n") == "f.yaml: is empty");
  CHECK_THAT(parse_error("# nothing\n"), ContainsSubstring("is empty"));
  CHECK_THAT(parse_error("a: 1\nb: \0\1"s), ContainsSubstring("f.yaml:2: holds binary data"));
  CHECK(parse_error("a: 1\nb: 5 \xB5s\n") == "f.yaml:2: is not Unicode text; save it as UTF-8");
  CHECK(parse_error("a: caf\xC3") == "f.yaml:1: is not Unicode text; save it as UTF-8");
  CHECK_THAT(parse_error("a: 1\nb: [1, 2"), ContainsSubstring("is not valid YAML"));
  CHECK_THAT(parse_error("{\"a\": 1, \"b\": {"), ContainsSubstring("is not valid JSON"));
  CHECK_THAT(parse_error("a: 1\n---\nb: 2\n"), ContainsSubstring("f.yaml:2: more follows"));
  CHECK_THAT(parse_error("```yaml\na: 1\n```\n"), ContainsSubstring("remove the ``` lines"));
  CHECK_THAT(parse_error("[1]: 2\n"), ContainsSubstring("plain word"));
  CHECK_THAT(parse_error("a: &x [*x]\n"), ContainsSubstring("alias"));
}

TEST_CASE("size, depth and aliases are limited") {
  CHECK_THAT(parse_error(std::string(5 << 20, 'a')), ContainsSubstring("limit of 4 MiB"));
  CHECK_THAT(parse_error(std::string(1000, '[') + std::string(1000, ']')),
             ContainsSubstring("deeper than 64"));
  std::string doubling = "a0: &a0 x\n";
  for (int i = 1; i < 40; ++i) {
    const std::string last = "*a" + std::to_string(i - 1);
    const std::string name = "a" + std::to_string(i);
    doubling.append(name).append(": &").append(name);
    doubling.append(" [").append(last).append(", ").append(last).append("]\n");
  }
  CHECK_THAT(parse_error(doubling), ContainsSubstring("too many values"));
  CHECK(parse_document("a: &x {n: 1}\nb: *x\n", "f").find("b")->find("n")->text == "1");
}

TEST_CASE("a folder or a missing file is no document") {
  const test::Scratch scratch;
  CHECK_THAT(refusal([&] { return read_document(scratch.folder()); }),
             ContainsSubstring("is a folder"));
  CHECK_THAT(refusal([&] { return read_document(scratch.folder() / "gone.yaml"); }),
             ContainsSubstring("gone.yaml: no such file"));
}

TEST_CASE("a damaged document is read, or refused in one line") {
  const std::string sound = "a: &x {b: [1, 2], c: 'd'}\ne:\n  - *x\n  - f: >-\n      g\n";
  constexpr std::string_view marks = "[]{}:,&*-'\"\\\n\t #|>?!%\xFF";
  std::mt19937 random(7);
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = sound;
    for (int edit = 0; edit < 3; ++edit) {
      text[random() % text.size()] = marks[random() % marks.size()];
    }
    const std::string message = parse_error(text);
    CAPTURE(text, message);
    REQUIRE((message == "accepted" || message.starts_with("f.yaml:")));
    REQUIRE(message.find('\n') == std::string::npos);
  }
}
