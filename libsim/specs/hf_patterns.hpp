#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "specs/fields.hpp"

namespace llmsim {

/// The modules that a quantisation config names. A name or a glob matches any run of the dotted
/// parts of a module's name, so `gate` is not `gate_proj`. After `re:` comes a regular expression,
/// which matches from the start. It borrows its fields' nodes.
class ModulePatterns {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// Adds a pattern. `origin` is blamed if it is malformed or too slow.
  void add(std::string_view pattern, const Field& origin);
  /// Adds each pattern of a list, or of a list of lists.
  void add_all(const Field& list);

  /// Throws an InputError once `deadline` has passed, so that no list can hang the reader.
  [[nodiscard]] bool matches(const std::string& module, Deadline deadline) const;

 private:
  struct Wildcard;

  std::unordered_set<std::string> names_;
  std::vector<std::shared_ptr<const Wildcard>> wildcards_;
};

}  // namespace llmsim
