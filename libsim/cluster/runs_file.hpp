#pragma once

#include <string>
#include <vector>

#include "llmsim/cluster.hpp"
#include "yaml/document.hpp"

namespace llmsim {

/// What files of runs say.
struct RunsFile {
  YamlNode labels{.kind = YamlNode::Kind::map};  ///< Every key but `version` and `runs`.
  std::vector<ClusterRun> runs;
};

/// Adds a file to those read before, with which it must agree on the cluster. Throws InputError.
void read_runs_file(const std::string& path, RunsFile& into);

}  // namespace llmsim
