#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "llmsim/error.hpp"
#include "llmsim/scenario.hpp"

namespace llmsim {

/// How to start a deployment under a serving engine.
struct Launch {
  std::string engine;
  /// Text for a POSIX shell, with `"$MODEL"` for the checkpoint. Empty where the engine cannot run
  /// the deployment.
  std::string command;
  std::vector<std::string> notes;  ///< What else the command needs, or why there is none.
};

/// The command that starts an aggregated deployment under `vllm`, `sglang` or `trtllm`. It is
/// infeasible where `estimate` is. Throws InputError.
[[nodiscard]] Outcome<Launch> launch(const Job& job, const Deployment& deployment,
                                     std::string_view engine);

}  // namespace llmsim
