#pragma once

#include <string>
#include <string_view>

namespace llmsim {

/// `bytes` if they are UTF-8, and else their reading as Latin-1.
[[nodiscard]] std::string valid_utf8(std::string_view bytes);

/// The bytes of a text file as UTF-8 with `\n` line ends, plain spaces and no byte-order mark.
/// Reads UTF-8 and UTF-16, and takes anything else as Latin-1. Throws an InputError that starts
/// with `name` for binary data.
[[nodiscard]] std::string decode_text(std::string_view bytes, const std::string& name);

}  // namespace llmsim
