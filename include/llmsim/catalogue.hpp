#pragma once

#include <string>
#include <vector>

namespace llmsim {

/// A change to one field of a specification, as in `{"gpu.hbm_bandwidth", "9.6 TB/s"}`. A path
/// starts with `gpu`, `system`, `costs`, `model` or `engine`. Each loader applies the paths that
/// are its own and refuses any other beginning.
struct Setting {
  std::string path;
  std::string value;  ///< YAML text.

  friend bool operator==(const Setting&, const Setting&) = default;
};

/// Changes, applied in order.
using Settings = std::vector<Setting>;

/// The names of the language models built into the library, sorted.
[[nodiscard]] std::vector<std::string> model_names();

/// The same for the models that list their operators, which train and are not served.
[[nodiscard]] std::vector<std::string> listed_model_names();

/// The names of the systems built into the library, sorted.
[[nodiscard]] std::vector<std::string> system_names();

/// The names of the serving engines and training frameworks built into the library, sorted.
[[nodiscard]] std::vector<std::string> engine_names();

/// The names of the owners, whose defaults costs start from, sorted.
[[nodiscard]] std::vector<std::string> owner_names();

/// The names of the scenarios built into the library, sorted.
[[nodiscard]] std::vector<std::string> scenario_names();

/// The names of the studies built into the library, sorted.
[[nodiscard]] std::vector<std::string> study_names();

}  // namespace llmsim
