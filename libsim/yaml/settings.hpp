#pragma once

#include <string_view>

#include "llmsim/catalogue.hpp"
#include "yaml/document.hpp"

namespace llmsim {

/// The settings whose path starts with `root`, in order and with their full paths. Refuses a path
/// that starts with anything but `gpu`, `system`, `costs`, `model` or `engine`.
[[nodiscard]] Settings settings_under(std::string_view root, const Settings& settings);

/// The value of a setting, with `--set PATH` as the origin of all its nodes.
[[nodiscard]] YamlNode setting_value(const Setting& setting);

/// Lays a setting over `root`, the node that the first word of its path names. A list takes an
/// index, or `*` for every item that has the field's parent. Missing keys are added, so it is the
/// reader of `root` that refuses unknown ones.
void apply_setting(YamlNode& root, const Setting& setting);

}  // namespace llmsim
