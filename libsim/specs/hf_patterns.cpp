#include "specs/hf_patterns.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <regex>

#include "specs/text.hpp"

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

void ModulePatterns::add(std::string_view pattern, const Field& origin) {
  if (pattern.size() > max_pattern_length || wildcards_.size() == max_wildcards) {
    origin.refuse(fmt::format("allowed: up to {} patterns of up to {} characters", max_wildcards,
                              max_pattern_length));
  }
  if (pattern.starts_with(regex_mark)) {
    const std::string expression(pattern.substr(regex_mark.size()));
    wildcards_.push_back(
        std::make_shared<const Wildcard>(Wildcard{origin, {}, compile(expression, origin)}));
    return;
  }
  if (pattern.starts_with('.')) pattern.remove_prefix(1);
  if (pattern.ends_with('.')) pattern.remove_suffix(1);
  if (pattern.find_first_of("*?[") == std::string_view::npos) {
    names_.emplace(pattern);
  } else {
    wildcards_.push_back(
        std::make_shared<const Wildcard>(Wildcard{origin, fmt::format("*.{}.*", pattern), {}}));
  }
}

void ModulePatterns::add_all(const Field& list) {
  for (const Field& item : list.items()) {
    if (item.node().kind == Node::Kind::list) {
      add_all(item);
    } else {
      add(item.text(), item);
    }
  }
}

bool ModulePatterns::matches(const std::string& module, Deadline deadline) const {
  const std::string dotted = "." + module + ".";
  constexpr std::size_t none = std::string::npos;
  for (std::size_t from = 0; !names_.empty() && from != none; from = dotted.find('.', from + 1)) {
    for (std::size_t to = dotted.find('.', from + 1); to != none; to = dotted.find('.', to + 1)) {
      if (names_.contains(dotted.substr(from + 1, to - from - 1))) return true;
    }
  }
  return std::ranges::any_of(wildcards_, [&](const auto& wildcard) {
    if (Deadline::clock::now() > deadline) {
      wildcard->origin.refuse("these patterns take too long to match; simplify them");
    }
    return wildcard->matches(module, dotted);
  });
}

}  // namespace llmsim
