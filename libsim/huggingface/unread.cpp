#include "huggingface/unread.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

constexpr std::size_t most_entries_named = 10;

/// By key, its values that are not understood, or none if the key itself is not.
using UnreadByKey = std::map<std::string, std::vector<std::string>>;

std::string listed(const UnreadByKey& unread) {
  std::vector<std::string> phrases;
  for (const auto& [key, values] : unread) {
    std::vector<std::string> named;
    for (const std::string& value : values) {
      if (named.size() < most_entries_named) named.push_back("'" + one_line(value) + "'");
    }
    if (values.size() > named.size()) named.emplace_back("more");
    phrases.push_back(named.empty()
                          ? in_quotes(key)
                          : fmt::format("{} with {}", in_quotes(key), fmt::join(named, " and ")));
  }
  return fmt::to_string(fmt::join(phrases, ", "));
}

/// A key may be given with the maps around it, as in `text_config.key`.
bool names(const std::string& given, const std::string& key, const std::string& value) {
  const std::string word = lower_case(given);
  return word == lower_case(key) || word.ends_with("." + lower_case(key)) ||
         (!value.empty() && given == value);
}

}  // namespace

void add_unread_keys(YamlNode& document, const std::vector<UnreadKey>& unread) {
  if (unread.empty()) return;
  YamlNode& list = document.child("unread_keys");
  list.kind = YamlNode::Kind::list;
  for (const UnreadKey& each : unread) {
    list.children.push_back({.kind = YamlNode::Kind::list,
                             .children = {{.kind = YamlNode::Kind::scalar, .text = each.key},
                                          {.kind = YamlNode::Kind::scalar, .text = each.value}}});
  }
}

void refuse_unread_keys(const Field& document, Model& model) {
  std::vector<std::string> ignored;
  if (const auto list = document.find("ignore_keys")) {
    const bool single = list->node().kind == YamlNode::Kind::scalar;
    for (const Field& key : single ? std::vector{*list} : list->items())
      ignored.push_back(key.text());
  }
  const auto unread = document.find("unread_keys");
  if (!unread) return;
  UnreadByKey passed;
  UnreadByKey refused;
  for (const Field& entry : unread->items()) {
    const std::vector<YamlNode>& pair = entry.node().children;
    if (pair.size() != 2) entry.refuse("must be a key and a value");
    const std::string& key = pair.front().text;
    const std::string& value = pair.back().text;
    const bool pass = std::ranges::any_of(
        ignored, [&](const std::string& given) { return names(given, key, value); });
    std::vector<std::string>& values = (pass ? passed : refused)[key];
    if (!value.empty()) values.push_back(value);
  }
  if (!refused.empty()) {
    throw InputError(fmt::format(
        "{}: may change the cost, and is not understood or matches no module: {}; pass over a key "
        "with --ignore-key {}, and the figures will leave it out",
        unread->node().origin, listed(refused), one_line(refused.begin()->first)));
  }
  model.warnings.push_back(fmt::format("{}: passed over, so the figures leave out {}",
                                       one_line(model.name), listed(passed)));
}

}  // namespace llmsim
