#pragma once

#include "commands/command.hpp"

namespace llmsim {

[[nodiscard]] Options frontier_options();
[[nodiscard]] Options estimate_options();
[[nodiscard]] Options train_options();
[[nodiscard]] Options graph_options();
[[nodiscard]] Options plan_options();
[[nodiscard]] Options fleet_options();
[[nodiscard]] Options replay_options();
[[nodiscard]] Options sweep_options();
[[nodiscard]] Options tco_options();
[[nodiscard]] Options sensitivity_options();
[[nodiscard]] Options hardware_options();
[[nodiscard]] Options model_options();
[[nodiscard]] Options compare_options();
[[nodiscard]] Options study_options();
[[nodiscard]] Options report_options();
[[nodiscard]] Options predict_options();
[[nodiscard]] Options validate_options();
[[nodiscard]] Options calibrate_options();
[[nodiscard]] Options expect_options();
[[nodiscard]] Options run_options();
[[nodiscard]] Options score_options();
[[nodiscard]] Options record_options();
[[nodiscard]] Options history_options();

}  // namespace llmsim
