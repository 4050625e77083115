#pragma once

#include "commands/command.hpp"

namespace llmsim {

[[nodiscard]] Options explore_options();

// What the explorer asks besides the commands that it shows. Each throws InputError.

/// What the keyword `file` extends, or an empty text. That is not opened.
[[nodiscard]] Reply run_parent(const Call& call);
/// The text of a study that has only the rungs of the built-in study `name`. They are no ladder
/// there, which spares the searches that split their distances into causes.
[[nodiscard]] Reply run_rungs(const Call& call);

}  // namespace llmsim
