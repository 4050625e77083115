#pragma once

#include <filesystem>
#include <string>

#include "llmsim/catalogue.hpp"
#include "specs/fields.hpp"

namespace llmsim {

/// A stored question: the keywords of a command, and its settings.
struct ScenarioFile {
  std::string name;
  std::string title;  ///< Its name, if the file gives none.
  Node keywords;      ///< Paths among them hold from the working folder.
  Settings settings;

  [[nodiscard]] Field options() const { return {keywords, ""}; }
  [[nodiscard]] bool trains() const { return options().find("seq_len").has_value(); }
};

/// Reads a catalogue name or a path. `settings` follow the file's own, and those that start with
/// `scenario.` change its keywords. Throws InputError.
[[nodiscard]] ScenarioFile load_scenario_file(const std::string& name_or_path,
                                              const Settings& settings = {});

/// The same, for a name or a path that `reference` gives inside a file in `folder`.
[[nodiscard]] ScenarioFile load_scenario_file(const Field& reference,
                                              const std::filesystem::path& folder,
                                              const Settings& settings);

}  // namespace llmsim
