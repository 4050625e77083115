#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "llmsim/catalogue.hpp"
#include "llmsim/scenario.hpp"
#include "llmsim/training_job.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// A stored question: the keywords of a command, and its settings.
struct ScenarioFile {
  std::string title;  ///< Its name, if the file gives none.
  YamlNode keywords{.kind =
                        YamlNode::Kind::map};  ///< Paths among them hold from the working folder.
  Settings settings;
  std::vector<Assumption> assumptions;  ///< With the values that hold. They are applied already.
  std::vector<std::string> folders;     ///< Of the file and of those that it extends.

  [[nodiscard]] Field options() const { return {keywords, ""}; }
  [[nodiscard]] bool trains() const {
    return options().find("seq_len") || options().find("global_batch");
  }
};

/// Reads a catalogue name or a path. `settings` follow the file's own, and those that start with
/// `scenario.` change its keywords. Throws InputError.
[[nodiscard]] ScenarioFile load_scenario_file(const std::string& name_or_path,
                                              const Settings& settings = {});

/// The same, for a name or a path that `reference` gives inside a file in `folder`.
[[nodiscard]] ScenarioFile load_scenario_file(const Field& reference,
                                              const std::filesystem::path& folder,
                                              const Settings& settings);

/// The same, with `changes` laid over it: a map of a title, keywords and `set`, in that file.
[[nodiscard]] ScenarioFile load_scenario_file(const Field& reference, const YamlNode& changes,
                                              const std::filesystem::path& folder,
                                              const Settings& settings);

/// The settings that make the same changes.
[[nodiscard]] Settings as_settings(const YamlNode& changes, const std::filesystem::path& folder);

/// Whether a setting names a keyword that only the other kind of scenario has.
[[nodiscard]] bool is_for_other_kind(const Setting& setting, bool trains);

/// A command's keywords, laid over those of the file that the keyword `scenario` names, if any.
[[nodiscard]] ScenarioFile with_scenario(YamlNode keywords, const Settings& settings);

/// The question that a file asks.
[[nodiscard]] std::variant<ServingScenario, TrainingScenario> read_scenario(
    const ScenarioFile& file);

/// The text of a file in `folder` that asks the same. Keywords that are no part of a question, such
/// as `threads`, are left out.
[[nodiscard]] std::string scenario_text(const ScenarioFile& file,
                                        const std::filesystem::path& folder);

}  // namespace llmsim
