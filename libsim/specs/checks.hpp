#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "llmsim/error.hpp"
#include "llmsim/hardware.hpp"
#include "llmsim/model.hpp"
#include "llmsim/scenario.hpp"

namespace llmsim {

/// The most users in one deployment.
inline constexpr int max_users = 1 << 30;

/// A failed check. It keeps its parts, so that a reader can add the line that set the field.
class FieldError : public InputError {
 public:
  FieldError(std::string path, std::string problem)
      : InputError(path + ": " + problem), path_(std::move(path)), problem_(std::move(problem)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

  /// The message, with a bare path such as `draft_tokens` as the flag that users know.
  [[nodiscard]] std::string with_flag() const {
    if (path_.find('.') != std::string::npos) return what();
    std::string flag = "--" + path_;
    std::ranges::replace(flag, '_', '-');
    return flag + ": " + problem_;
  }

 private:
  std::string path_;
  std::string problem_;
};

// Structs that C++ callers fill by hand get the same checks as files. Each throws InputError.

void check(const System& system);
void check(const Model& model);
void check(const Job& job);
/// The ranges alone. Whether a layout divides a model is for specs/layout.hpp.
void check(const Deployment& deployment);
void check(const Search& search);

}  // namespace llmsim
