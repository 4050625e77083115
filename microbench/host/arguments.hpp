#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace microbench {

/// What --help prints.
inline constexpr std::string_view usage =
    R"(usage: llmsim-microbench --output DIR [--system NAME]
       llmsim-microbench --device

Times this machine's GPU and writes the tables that `llmsim validate` reads.

  --output DIR   the folder for the tables; it is made if need be
  --system NAME  the catalogue name or system file to put in the `system` column
  --device       print the GPU's description and measure nothing

Exit status: 0 done, 1 nothing measured or written, 2 bad arguments, 3 no usable GPU.
)";

/// What the command line asks for.
struct Arguments {
  enum class Job : std::uint8_t { measure, describe_device, help };

  Job job = Job::measure;
  std::filesystem::path output;
  std::string system;
};

/// Reads the words after the program's name. A value follows its flag, or an equals sign. Throws
/// std::invalid_argument.
[[nodiscard]] Arguments parse_arguments(const std::vector<std::string>& words);

}  // namespace microbench
