#pragma once

#include <string>
#include <vector>

#include "llmsim/model.hpp"
#include "yaml/fields.hpp"

// What a config says and the reader does not understand. A config is translated into a model file,
// which carries these under `unread_keys`, so that a setting or a file that extends it can pass
// over them with `ignore_keys`.

namespace llmsim {

inline constexpr const char* ignore_keys_path = "model.ignore_keys";

/// A key that may change the cost.
struct UnreadKey {
  std::string key;
  std::string value;  ///< Set if the key is known, and only this value or entry of it is not.

  friend bool operator==(const UnreadKey&, const UnreadKey&) = default;
};

/// Adds them to a model's document.
void add_unread_keys(YamlNode& document, const std::vector<UnreadKey>& unread);

/// Throws an InputError that names each of the document's `unread_keys` that its `ignore_keys` do
/// not list. Those that they do list become a warning of `model`.
void refuse_unread_keys(const Field& document, Model& model);

}  // namespace llmsim
