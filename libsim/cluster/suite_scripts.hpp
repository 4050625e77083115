#pragma once

#include <span>

#include "cluster/suite.hpp"
#include "launch/dialect.hpp"

namespace llmsim {

// Each sets the `command` and the `script` of a test whose nodes and GPUs are set.
//
// A script is Bash, and runs once on each node of a job. Whoever starts it sets `NODE`, `NODE_RANK`
// and `HEAD_ADDR` and, if it uses MPI, defines `across_nodes COMMAND...`, which makes the command
// one rank on each node. All results go to standard output, each under a line `@llmsim WHAT`, so
// the nodes need no shared disk. No script holds any of the user's text.

void write_microbench(SuiteTest& test);
void write_all_reduce(SuiteTest& test);
void write_training(SuiteTest& test, const Script& trainer, int steps);

struct ServedLoad {
  TestLoad load;
  int requests = 0;
};

/// For a model of Llama's kind, with FP8 weights.
void write_serving(SuiteTest& test, const Model& model, const Server& server,
                   std::span<const ServedLoad> loads);

}  // namespace llmsim
