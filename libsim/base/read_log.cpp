#include "base/read_log.hpp"

#include <mutex>
#include <utility>
#include <vector>

#include "base/disk.hpp"

namespace llmsim {
namespace {

struct OpenLogs {
  std::mutex mutex;  ///< Also of each log's paths.
  std::vector<ReadLog*> logs;
};

OpenLogs& open_logs() {
  static OpenLogs all;
  return all;
}

}  // namespace

ReadLog::ReadLog() {
  const std::scoped_lock lock(open_logs().mutex);
  open_logs().logs.push_back(this);
}

ReadLog::~ReadLog() {
  const std::scoped_lock lock(open_logs().mutex);
  std::erase(open_logs().logs, this);
}

std::set<std::string> ReadLog::take() {
  const std::scoped_lock lock(open_logs().mutex);
  return std::exchange(paths_, {});
}

void ReadLog::note(const std::filesystem::path& path) {
  const std::string identity = identity_of(path);
  const std::scoped_lock lock(open_logs().mutex);
  for (ReadLog* log : open_logs().logs) log->paths_.insert(identity);
}

}  // namespace llmsim
