#pragma once

#include <string_view>

#include "llmsim/units.hpp"

namespace llmsim {

/// What changes when kernels run inside a training framework, and the framework's own behaviour.
/// A group of constants, as in engines/constants.hpp.
struct TrainingConstants {
  static constexpr std::string_view group = "training";
  double matmul_speed = 1;
  double format_speed = 1;
  double matmul_tuning = 1;
  double cast_passes = 0;
  double accumulation_exposure = 0;
  double attention_speed = 1;
  double attention_tuning = 1;
  double fp8_attention_speed = 1;
  double attention_backward = 2;
  double packed_share = 1;
  double score_passes = 0;
  double elementwise_passes = 1;
  double adapter_passes = 1;
  Time small_kernel;
  Time launch_time;
  double selective_share = 0;
  double expert_speed = 1;
  double expert_streams = 1;
  double expert_row_passes = 0;
  double expert_bias_passes = 0;
  Time expert_host_time;
  double capped_host_share = 0;
  double expert_skew = 0;
  double exchange_slowdown = 1;
  double remote_slowdown = 1;
  double interleaved_share = 1;
  double tp_exposure = 1;
  double all_reduce_exposure = 1;
  double cp_exposure = 1;
  double pp_exposure = 1;
  double dp_exposure = 1;
  double optimizer_passes = 1;
  Time step_overhead;
  double jitter = 0;
  double kernel_aging = 0;
  double aging = 0;
  double expert_aging = 0;
  double unfused_experts = 0;
  double fusion_months = 0;
  double activation_share = 1;
  double gradient_bytes = 4;
  double reduced_bytes = 2;
  Bytes runtime_reserve;

  void each(auto&& visit) {
    visit("matmul_speed", matmul_speed);
    visit("format_speed", format_speed);
    visit("matmul_tuning", matmul_tuning);
    visit("cast_passes", cast_passes);
    visit("accumulation_exposure", accumulation_exposure);
    visit("attention_speed", attention_speed);
    visit("attention_tuning", attention_tuning);
    visit("fp8_attention_speed", fp8_attention_speed);
    visit("attention_backward", attention_backward);
    visit("packed_share", packed_share);
    visit("score_passes", score_passes);
    visit("elementwise_passes", elementwise_passes);
    visit("adapter_passes", adapter_passes);
    visit("small_kernel", small_kernel);
    visit("launch_time", launch_time);
    visit("selective_share", selective_share);
    visit("expert_speed", expert_speed);
    visit("expert_streams", expert_streams);
    visit("expert_row_passes", expert_row_passes);
    visit("expert_bias_passes", expert_bias_passes);
    visit("expert_host_time", expert_host_time);
    visit("capped_host_share", capped_host_share);
    visit("expert_skew", expert_skew);
    visit("exchange_slowdown", exchange_slowdown);
    visit("remote_slowdown", remote_slowdown);
    visit("interleaved_share", interleaved_share);
    visit("tp_exposure", tp_exposure);
    visit("all_reduce_exposure", all_reduce_exposure);
    visit("cp_exposure", cp_exposure);
    visit("pp_exposure", pp_exposure);
    visit("dp_exposure", dp_exposure);
    visit("optimizer_passes", optimizer_passes);
    visit("step_overhead", step_overhead);
    visit("jitter", jitter);
    visit("kernel_aging", kernel_aging);
    visit("aging", aging);
    visit("expert_aging", expert_aging);
    visit("unfused_experts", unfused_experts);
    visit("fusion_months", fusion_months);
    visit("activation_share", activation_share);
    visit("gradient_bytes", gradient_bytes);
    visit("reduced_bytes", reduced_bytes);
    visit("runtime_reserve", runtime_reserve);
  }
};

}  // namespace llmsim
