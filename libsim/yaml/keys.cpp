#include "yaml/keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "yaml/fields.hpp"

namespace llmsim {
namespace {

constexpr std::size_t max_keys = 4096;

/// Whether a key of `map` is a field, or the path of one.
bool names_a_field(const YamlNode& map, const std::string& key) {
  if (map.key == "set" || map.key == "assumptions") return true;
  return map.key != "runs" &&
         key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

}  // namespace

std::string plain_key(std::string_view key) {
  std::string plain = lower_case(trimmed(key));
  std::ranges::replace_if(plain, [](char c) { return c == ' ' || c == '-'; }, '_');
  return plain;
}

void respell_keys(YamlNode& document) {
  if (document.key == "evidence") return;  // Written by a fit, with engines and versions as keys.
  std::set<std::string> taken;
  for (const YamlNode& child : document.children) taken.insert(child.key);
  for (YamlNode& child : document.children) {
    const std::string plain = plain_key(child.key);
    if (names_a_field(document, plain) && taken.insert(plain).second) child.key = plain;
    respell_keys(child);
  }
}

void check_key_counts(const YamlNode& document) {
  if (document.kind == YamlNode::Kind::map && document.children.size() > max_keys)
    Field(document, "").refuse(fmt::format("has more than {} keys in one map", max_keys));
  for (const YamlNode& child : document.children) check_key_counts(child);
}

}  // namespace llmsim
