#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "llmsim/study.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// A scenario as a study file names it.
struct NamedScenario {
  Field reference;
  YamlNode changes{.kind = YamlNode::Kind::map};
  std::filesystem::path folder;  ///< Of that file.

  [[nodiscard]] bool trains() const;
};

/// Reads a name, a path, or a map that `extends` one. Throws InputError.
[[nodiscard]] NamedScenario named_scenario(const Field& field, const std::filesystem::path& folder);

/// The sides of a study's rows. Each question is searched once, however many rows share it.
class StudySides {
 public:
  /// `projection` is an engine. With `both_kinds`, a setting of a keyword that only serving or only
  /// training has is kept from the other kind.
  StudySides(Settings settings, std::optional<std::string> projection, bool both_kinds)
      : settings_(std::move(settings)),
        projection_(std::move(projection)),
        both_kinds_(both_kinds) {}

  [[nodiscard]] StudySide side(const NamedScenario& named, bool projected, Per per,
                               const Progress& progress);

  /// Its projected throughput over its measured one, by cause. Both must be feasible.
  [[nodiscard]] std::vector<SoftwareShare> distance(const NamedScenario& named,
                                                    const Progress& progress);

  /// Of the scenarios so far, each once.
  [[nodiscard]] const std::vector<Assumption>& assumptions() const { return assumptions_; }

 private:
  struct Question {
    std::string key;
    StudySide named;
    Scenario scenario;
  };

  [[nodiscard]] Question question(const NamedScenario& named, bool projected);

  Settings settings_;
  std::optional<std::string> projection_;
  bool both_kinds_;
  std::vector<Assumption> assumptions_;
  std::map<std::string, Side> sides_;
  std::map<std::string, std::vector<SoftwareShare>> distances_;
};

}  // namespace llmsim
