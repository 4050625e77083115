#include "huggingface/patterns.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <optional>
#include <regex>

#include "base/text.hpp"

namespace llmsim {
namespace {

constexpr std::size_t max_pattern_length = 1000;
constexpr std::size_t max_wildcards = 4000;
constexpr std::string_view regex_mark = "re:";

// libstdc++ can match in polynomial time and shallow recursion, if it may refuse back-references.
// libc++ throws when a match grows too complex.
#ifdef __GLIBCXX__
constexpr auto regex_syntax = std::regex::nosubs | std::regex_constants::__polynomial;
#else
constexpr auto regex_syntax = std::regex::nosubs;
#endif

/// Counted repeats multiply a pattern's size, and each lookahead the time to match it.
bool is_simple(const std::string& pattern) {
  constexpr double max_copies = 16;
  constexpr int max_lookaheads = 3;
  double copies = 1;
  int lookaheads = 0;
  bool in_count = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    in_count = pattern[at] == '{' || (in_count && pattern[at] != '}');
    if (in_count && (pattern[at] == '{' || pattern[at] == ',')) {
      copies *= std::max(1.0, std::strtod(&pattern[at + 1], nullptr));
    }
    if (pattern.compare(at, 3, "(?=") == 0 || pattern.compare(at, 3, "(?!") == 0) ++lookaheads;
  }
  return copies <= max_copies && lookaheads <= max_lookaheads;
}

std::regex compile(const std::string& pattern, const Field& origin) {
  if (!is_simple(pattern)) {
    origin.refuse(fmt::format("{} has too many counted repeats or lookaheads; simplify it",
                              in_quotes(pattern)));
  }
  try {
    return std::regex(pattern, std::regex::ECMAScript | regex_syntax);
  } catch (const std::regex_error&) {
    origin.refuse(fmt::format(
        "{} is not a regular expression that can be read; lookbehind and back-references cannot",
        in_quotes(pattern)));
  }
}

}  // namespace

struct ModulePatterns::Wildcard {
  Field origin;
  std::string glob;
  std::optional<std::regex> regex;

  [[nodiscard]] bool matches(const std::string& module, const std::string& dotted) const {
    if (!regex) return fnmatch(glob.c_str(), dotted.c_str(), 0) == 0;
    try {
      return std::regex_search(module, *regex, std::regex_constants::match_continuous);
    } catch (const std::regex_error&) {
      origin.refuse("this pattern takes too long to match; simplify it");
    }
  }
};

std::vector<std::string> words_of(std::string_view pattern) {
  if (pattern.starts_with(regex_mark)) pattern.remove_prefix(regex_mark.size());
  std::vector<std::string> words(1);
  bool escaped = false;
  for (const char letter : pattern) {
    if (!escaped && (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_')) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
    escaped = !escaped && letter == '\\';
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

void ModulePatterns::add(std::string_view pattern, std::string_view key, const Field& origin) {
  if (pattern.size() > max_pattern_length || wildcards_.size() == max_wildcards) {
    origin.refuse(fmt::format("allowed: up to {} patterns of up to {} characters", max_wildcards,
                              max_pattern_length));
  }
  const Entry entry{.written = {std::string(key), std::string(pattern)}};
  const auto add_wildcard = [&](Wildcard wildcard) {
    wildcards_.emplace_back(std::make_shared<const Wildcard>(std::move(wildcard)), entry);
  };
  if (pattern.starts_with(regex_mark)) {
    add_wildcard({origin, {}, compile(std::string(pattern.substr(regex_mark.size())), origin)});
    return;
  }
  if (pattern.ends_with(".*")) pattern.remove_suffix(2);  // A name stands for all that it holds.
  if (pattern.starts_with('.')) pattern.remove_prefix(1);
  if (pattern.ends_with('.')) pattern.remove_suffix(1);
  if (pattern.ends_with(".weight")) pattern.remove_suffix(std::string_view(".weight").size());
  if (pattern.find_first_of("*?[") == std::string_view::npos) {
    names_.emplace(pattern, entry);
  } else {
    add_wildcard({origin, fmt::format("*.{}.*", pattern), {}});
  }
}

void ModulePatterns::add_all(const Field& list, std::string_view key) {
  for (const Field& item : list.items()) {
    if (item.node().kind == YamlNode::Kind::list) {
      add_all(item, key);
    } else {
      add(item.text(), key, item);
    }
  }
}

bool ModulePatterns::is_named(std::string_view module) {
  const auto part_end = [&](std::size_t from) {
    return std::min(module.find('.', from), module.size());
  };
  bool named = false;
  for (std::size_t from = 0; !names_.empty() && from < module.size(); from = part_end(from) + 1) {
    for (std::size_t to = from; to < module.size();) {
      to = part_end(to + 1);
      const auto found = names_.find(module.substr(from, to - from));
      if (found != names_.end()) named = found->second.matched = true;
    }
  }
  return named;
}

bool ModulePatterns::fits_wildcard(const std::string& module, Deadline deadline) {
  const std::string dotted = "." + module + ".";
  bool fits = false;
  for (auto& [wildcard, entry] : wildcards_) {
    if (fits && entry.matched) continue;
    if (Deadline::clock::now() > deadline)
      wildcard->origin.refuse("these patterns take too long to match; simplify them");
    if (wildcard->matches(module, dotted)) fits = entry.matched = true;
  }
  return fits;
}

void ModulePatterns::add_words(std::set<std::string>& words) const {
  const auto add_entry = [&](const Entry& entry) {
    const std::string& text = entry.written.value;
    for (const std::string_view start : {"experts.", "experts\\."}) {
      const std::size_t at = text.find(start);
      const char next = at == std::string::npos ? ' ' : text[at + start.size()];
      if (next == '(' || std::isalpha(static_cast<unsigned char>(next)) != 0)
        words.emplace(stacked_experts);
    }
    bool after_experts = false;
    for (const std::string& word : words_of(entry.written.value)) {
      if (after_experts && std::isdigit(static_cast<unsigned char>(word.front())) != 0)
        words.emplace(numbered_expert);
      after_experts = word == "experts";
      words.insert(word);
    }
  };
  for (const auto& [name, entry] : names_) add_entry(entry);
  for (const auto& [wildcard, entry] : wildcards_) add_entry(entry);
}

std::vector<UnreadKey> ModulePatterns::unmatched() const {
  std::vector<UnreadKey> entries;
  for (const auto& [name, entry] : names_) {
    if (!entry.matched) entries.push_back(entry.written);
  }
  for (const auto& [wildcard, entry] : wildcards_) {
    if (!entry.matched) entries.push_back(entry.written);
  }
  return entries;
}

}  // namespace llmsim
