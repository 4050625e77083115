#pragma once

#include <array>
#include <string>
#include <string_view>

#include "llmsim/training_job.hpp"

namespace llmsim {

// How files and flags spell each enumeration, in the order of its enumerators.

inline constexpr auto encoding_names = std::to_array<std::string_view>(
    {"bf16", "fp8", "fp8-block", "mxfp8", "int8", "fp6", "nvfp4", "mxfp4", "int4", "int3", "int2"});
inline constexpr auto arithmetic_names =
    std::to_array<std::string_view>({"bf16", "int8", "fp8", "fp6", "fp4"});
inline constexpr auto architecture_names = std::to_array<std::string_view>(
    {"ampere", "hopper", "blackwell", "blackwell-ultra", "cdna3", "cdna4", "gaudi", "tpu", "ada",
     "blackwell-rtx", "rubin", "cdna5", "trainium"});
inline constexpr auto topology_names =
    std::to_array<std::string_view>({"switch", "mesh", "torus-2d", "torus-3d", "pcie"});
inline constexpr auto network_names =
    std::to_array<std::string_view>({"infiniband", "roce", "efa", "tcp", "rdma"});
inline constexpr auto algorithm_names = std::to_array<std::string_view>({"tree", "ring"});
inline constexpr auto attention_bias_names =
    std::to_array<std::string_view>({"none", "qkv", "all"});
inline constexpr auto qk_norm_names = std::to_array<std::string_view>({"none", "head", "layer"});
inline constexpr auto recurrence_names =
    std::to_array<std::string_view>({"gated-delta", "mamba2", "kimi-delta", "lightning"});
inline constexpr auto gather_source_names =
    std::to_array<std::string_view>({"hbm", "fabric", "host"});
inline constexpr auto per_names = std::to_array<std::string_view>({"gpu", "dollar", "megawatt"});
inline constexpr auto mode_names = std::to_array<std::string_view>({"aggregated", "disaggregated"});
inline constexpr auto layouts_names = std::to_array<std::string_view>({"runnable", "any"});
inline constexpr auto task_names = std::to_array<std::string_view>({"pretrain", "sft", "lora"});
inline constexpr auto sharding_names =
    std::to_array<std::string_view>({"none", "zero1", "zero2", "fsdp"});
inline constexpr auto recompute_names =
    std::to_array<std::string_view>({"none", "selective", "full"});
inline constexpr auto routing_names =
    std::to_array<std::string_view>({"learned", "balanced", "capped"});
inline constexpr auto cause_names = std::to_array<std::string_view>(
    {"precision", "flops", "memory_bandwidth", "memory_capacity", "scale_up_domain", "link_speed",
     "software", "layout_freedom", "workload", "limits", "model", "price_or_power"});

constexpr auto& spellings(Arithmetic) { return arithmetic_names; }
constexpr auto& spellings(Mode) { return mode_names; }
constexpr auto& spellings(Layouts) { return layouts_names; }
constexpr auto& spellings(Per) { return per_names; }
constexpr auto& spellings(Task) { return task_names; }
constexpr auto& spellings(Sharding) { return sharding_names; }
constexpr auto& spellings(Recompute) { return recompute_names; }
constexpr auto& spellings(Routing) { return routing_names; }
constexpr auto& spellings(Cause) { return cause_names; }

/// An enumeration that is spelt above.
template <typename Enum>
concept Named = requires(Enum value) { spellings(value); };

[[nodiscard]] std::string spelling(Named auto value) {
  return std::string(spellings(value).at(static_cast<std::size_t>(value)));
}

}  // namespace llmsim
