#include "training/device.hpp"

#include <algorithm>

namespace llmsim {
namespace {

// Few measured releases are older than this. Those that are count as no slower.
constexpr Time oldest_framework = 2 * year;

void age_constants(TrainingConstants& c, Time age) {
  const double years = std::min(age, oldest_framework).in(year);
  const double kernels = 1 + c.kernel_aging * years;
  c.matmul_speed *= 1 / kernels;
  c.attention_speed *= 1 / kernels;

  const double dated = 1 + c.aging * years;
  for (Time* time : {&c.launch_time, &c.step_overhead}) *time *= dated;
  for (double* factor : {&c.cast_passes, &c.elementwise_passes, &c.optimizer_passes, &c.tp_exposure,
                         &c.cp_exposure, &c.dp_exposure}) {
    *factor *= dated;
  }

  const bool fused = age < c.fusion_months * year / 12;
  const double routing = 1 + c.expert_aging * years + (fused ? 0 : c.unfused_experts);
  c.expert_host_time *= routing;
  for (double* factor : {&c.expert_streams, &c.expert_row_passes, &c.expert_bias_passes,
                         &c.exchange_slowdown, &c.remote_slowdown})
    *factor *= routing;
}

}  // namespace

std::vector<std::string> training_variants(Encoding precision) {
  if (precision == Encoding::nvfp4) return {"nvfp4", "mxfp8", "fp8"};
  if (precision == Encoding::mxfp8) return {"mxfp8", "fp8"};
  return {precision == Encoding::fp8 ? "fp8" : "bf16"};
}

TrainingDevice in_training(Device device, TrainingConstants constants, Encoding precision,
                           Time age) {
  age_constants(constants, age);
  // MXFP8 scales are applied inside the tensor cores, so the plain FP8 kernels are the nearest.
  device.matrix[static_cast<std::size_t>(Encoding::mxfp8)] = device.unit(Encoding::fp8);
  const Time plain_floor = device.unit(Encoding::bf16).matmul.floor;
  for (std::size_t i = 0; i < device.matrix.size(); ++i) {
    const bool in_layers = static_cast<Encoding>(i) == precision;
    MatmulConstants& matmul = device.matrix[i].matmul;
    matmul.flops_share =
        std::min(1.0, matmul.flops_share * constants.matmul_speed * constants.matmul_tuning *
                          (in_layers ? constants.format_speed : 1));
    // A benchmark's matmul also narrows its input. Here that is a pass of its own.
    matmul.floor = plain_floor;
    matmul.input_passes = 0;
  }
  device.serving = {.small_kernel = constants.small_kernel,
                    .scan_flops_share = device.serving.scan_flops_share};
  device.mean_batches = true;
  return {.device = device,
          .constants = constants,
          .attention_speed = constants.attention_speed * constants.attention_tuning};
}

}  // namespace llmsim
