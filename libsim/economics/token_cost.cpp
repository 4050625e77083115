#include "economics/token_cost.hpp"

namespace llmsim {

std::optional<MoneyRate> fleet_cost(const System& system, int gpus) {
  if (!system.price) return std::nullopt;
  return gpus * system.price->per_gpu;
}

Money cost_per_million(MoneyRate fleet, double tokens_per_s) {
  return fleet * (1e6 / tokens_per_s * second);
}

}  // namespace llmsim
