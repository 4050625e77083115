#pragma once

#include <optional>

#include "llmsim/hardware.hpp"

namespace llmsim {

/// What `gpus` GPUs of a system cost to run; empty when it has no price.
[[nodiscard]] std::optional<MoneyRate> fleet_cost(const System& system, int gpus);

/// A fleet's whole cost, charged to the tokens that it emits when it is always busy.
[[nodiscard]] Money cost_per_million(MoneyRate fleet, double tokens_per_s);

}  // namespace llmsim
