#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>

#include "llmsim/error.hpp"

namespace llmsim::test {

/// A folder for one test's files, removed with this object.
class Scratch {
 public:
  Scratch() {
    std::random_device random;
    do {
      folder_ = std::filesystem::temp_directory_path() / ("llmsim-" + std::to_string(random()));
    } while (!std::filesystem::create_directory(folder_));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// Writes a file and returns its path.
  std::string write(const std::string& name, std::string_view bytes) const {
    const std::filesystem::path path = folder_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path.string();
  }

 private:
  std::filesystem::path folder_;
};

/// The message of the InputError that `action` throws, or `accepted`.
template <typename Action>
std::string refusal(Action action) {
  try {
    static_cast<void>(action());
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace llmsim::test
