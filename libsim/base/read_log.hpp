#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace llmsim {

/// While it lives, collects the files that the library reads or is referred to, on any thread, so
/// that whoever writes files can spare them. No answer depends on it.
class ReadLog {
 public:
  ReadLog();
  ~ReadLog();
  ReadLog(const ReadLog&) = delete;
  ReadLog(ReadLog&&) = delete;
  ReadLog& operator=(const ReadLog&) = delete;
  ReadLog& operator=(ReadLog&&) = delete;

  /// The paths read since the last call.
  [[nodiscard]] std::set<std::string> take();

  /// Tells every log.
  static void note(const std::filesystem::path& path);

 private:
  std::set<std::string> paths_;
};

}  // namespace llmsim
