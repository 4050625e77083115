#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "huggingface/unread.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// The words of a module's name or of a pattern: its runs of letters, digits and underscores.
[[nodiscard]] std::vector<std::string> words_of(std::string_view pattern);

/// Stands among the words of some patterns if one names a single expert.
inline constexpr std::string_view numbered_expert = "experts.N";
/// The same if one names a matrix of all experts at once.
inline constexpr std::string_view stacked_experts = "experts.all";

/// The modules that a quantisation config names. A name or a glob matches any run of the dotted
/// parts of a module's name, so `gate` is not `gate_proj`. After `re:` comes a regular expression,
/// which matches from the start. It remembers which patterns have matched, and borrows its fields'
/// nodes.
class ModulePatterns {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// Adds a pattern of the config's `key`. `origin` is blamed if it is malformed or too slow.
  void add(std::string_view pattern, std::string_view key, const Field& origin);
  /// Adds each pattern of a list, or of a list of lists.
  void add_all(const Field& list, std::string_view key);

  /// Looks among the patterns that have no wildcard, which is quick however many they are.
  bool is_named(std::string_view module);
  /// Looks among the others. Throws an InputError once `deadline` has passed, so that no list can
  /// hang the reader.
  bool fits_wildcard(const std::string& module, Deadline deadline);

  void add_words(std::set<std::string>& words) const;
  [[nodiscard]] std::vector<UnreadKey> unmatched() const;

 private:
  struct Wildcard;
  struct Entry {
    UnreadKey written;
    bool matched = false;
  };

  std::map<std::string, Entry, std::less<>> names_;
  std::vector<std::pair<std::shared_ptr<const Wildcard>, Entry>> wildcards_;
};

}  // namespace llmsim
