#pragma once

#include <array>
#include <string_view>

namespace llmsim {

// How files and flags spell each enumeration, in the order of its enumerators.

inline constexpr auto encoding_names = std::to_array<std::string_view>(
    {"bf16", "fp8", "fp8-block", "mxfp8", "int8", "fp6", "nvfp4", "mxfp4", "int4", "int3", "int2"});
inline constexpr auto arithmetic_names =
    std::to_array<std::string_view>({"bf16", "int8", "fp8", "fp6", "fp4"});
inline constexpr auto architecture_names = std::to_array<std::string_view>(
    {"ampere", "hopper", "blackwell", "blackwell-ultra", "cdna3", "cdna4", "gaudi", "tpu"});
inline constexpr auto topology_names =
    std::to_array<std::string_view>({"switch", "mesh", "torus-2d", "torus-3d"});
inline constexpr auto network_names =
    std::to_array<std::string_view>({"infiniband", "roce", "efa", "tcp", "rdma"});
inline constexpr auto algorithm_names = std::to_array<std::string_view>({"tree", "ring"});
inline constexpr auto attention_bias_names =
    std::to_array<std::string_view>({"none", "qkv", "all"});
inline constexpr auto qk_norm_names = std::to_array<std::string_view>({"none", "head", "layer"});
inline constexpr auto recurrence_names =
    std::to_array<std::string_view>({"gated-delta", "mamba2", "kimi-delta", "lightning"});
inline constexpr auto per_names = std::to_array<std::string_view>({"gpu", "dollar", "megawatt"});
inline constexpr auto mode_names = std::to_array<std::string_view>({"aggregated", "disaggregated"});
inline constexpr auto task_names = std::to_array<std::string_view>({"pretrain", "sft", "lora"});
inline constexpr auto sharding_names =
    std::to_array<std::string_view>({"none", "zero1", "zero2", "fsdp"});
inline constexpr auto recompute_names =
    std::to_array<std::string_view>({"none", "selective", "full"});
inline constexpr auto routing_names =
    std::to_array<std::string_view>({"learned", "balanced", "capped"});

}  // namespace llmsim
