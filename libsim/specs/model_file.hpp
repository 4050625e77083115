#pragma once

#include "llmsim/catalogue.hpp"
#include "llmsim/model.hpp"
#include "yaml/document.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// A number format, as `parse_format` reads it.
[[nodiscard]] Format read_format(const Field& field);

/// Reads and checks a model document that has a `name`, and no `version` or `extends`, after
/// applying the `model.` settings to it.
[[nodiscard]] Model read_model(YamlNode document, const Settings& settings = {});

}  // namespace llmsim
