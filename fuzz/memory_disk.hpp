#pragma once

#include <string>
#include <string_view>

namespace llmsim::fuzz {

/// Makes `bytes` the only file that the library can see, and returns its path. The program has no
/// other file system, so no path in an input is ever opened.
[[nodiscard]] std::string only_file(std::string_view name, std::string_view bytes);

}  // namespace llmsim::fuzz
