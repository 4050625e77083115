#pragma once

#include <pybind11/pybind11.h>

#include <string>

#include "llmsim/llmsim.hpp"
#include "options/scenario_file.hpp"
#include "yaml/document.hpp"
#include "yaml/fields.hpp"

namespace llmsim::bindings {

// Python's arguments as the core's values.

/// A path on the command line need not be UTF-8; this gives its bytes back.
[[nodiscard]] std::string bytes_of(pybind11::handle text);

/// A dict whose values are texts, or lists of texts. References in it are anchored.
[[nodiscard]] YamlNode read_keywords(const pybind11::dict& keywords);

/// A command's keywords and settings, over those of its `scenario` if it names one.
[[nodiscard]] ScenarioFile read_question(const pybind11::dict& keywords,
                                         const pybind11::list& pairs);

/// Keywords whose errors name them as flags, as in `--attention-dp`.
[[nodiscard]] Field as_flags(const YamlNode& keywords);

/// Pairs of a path and a value.
[[nodiscard]] Settings read_settings(const pybind11::list& pairs);

/// Throws after Ctrl-C, and calls `report` unless it is None. It does not keep `report` alive.
[[nodiscard]] Progress read_progress(pybind11::handle report);

/// Runs `work`, which touches no Python object, while other Python threads go on.
template <typename Work>
auto without_gil(const Work& work) {
  const pybind11::gil_scoped_release release;
  return work();
}

}  // namespace llmsim::bindings
