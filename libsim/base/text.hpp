#pragma once

#include <span>
#include <string>
#include <string_view>

namespace llmsim {

/// `text` without the white space at its ends.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// `text` with its ASCII letters in lower case.
[[nodiscard]] std::string lower_case(std::string_view text);

/// A name without letter case, spaces, hyphens or underscores, for loose comparison.
[[nodiscard]] std::string folded(std::string_view name);

/// `bytes`, with each one that is no part of a UTF-8 character taken as Latin-1.
[[nodiscard]] std::string valid_utf8(std::string_view bytes);

/// A user's text with its control characters replaced, so that a message stays on one line.
[[nodiscard]] std::string one_line(std::string_view text);

/// A user's text for a message: on one line, cut if long, between single quotes.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// What to tell someone who wrote `unknown`: the nearest names, or else all of them.
[[nodiscard]] std::string suggestion(std::string_view unknown,
                                     std::span<const std::string_view> names);

}  // namespace llmsim
