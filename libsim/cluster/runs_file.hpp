#pragma once

#include <string>
#include <vector>

#include "llmsim/cluster.hpp"
#include "specs/document.hpp"

namespace llmsim {

/// What files of runs say.
struct RunsFile {
  Node labels{.kind = Node::Kind::map};  ///< `system`, `gpus`, `provider`, `cluster` and `date`.
  std::vector<ClusterRun> runs;
};

/// Adds a file to those read before, with which it must agree on the cluster. Throws InputError.
void read_runs_file(const std::string& path, RunsFile& into);

}  // namespace llmsim
