#pragma once

#include <random>
#include <string>
#include <variant>
#include <vector>

#include "catch.hpp"
#include "llmsim/llmsim.hpp"
#include "serving/layouts.hpp"

namespace llmsim::test {

inline constexpr Format fp8{.encoding = Encoding::fp8};
inline constexpr Format nvfp4{.encoding = Encoding::nvfp4};

inline Job job_for(const std::string& model, int isl, int osl, std::optional<Format> weights = {}) {
  return {.model = load_model(model),
          .workload = {.isl = isl, .osl = osl},
          .precision = {.weights = weights}};
}

inline Estimate answer(const Job& job, const Deployment& deployment) {
  const Outcome<Estimate> outcome = estimate(job, deployment);
  if (const auto* why = std::get_if<Infeasible>(&outcome)) FAIL(why->reason);
  return std::get<Estimate>(outcome);
}

/// Seeded draws.
class Dice {
 public:
  explicit Dice(unsigned seed) : bits_(seed) {}

  template <typename Value>
  Value pick(const std::vector<Value>& values) {
    return values[bits_() % values.size()];
  }
  /// Small and large values are equally likely.
  int up_to(int most) {
    return static_cast<int>(std::pow(most + 1.0, static_cast<double>(bits_() % 1000) / 1000));
  }

  Job job() {
    // One draw a statement, since compilers take a call's arguments in different orders.
    const auto model =
        pick<std::string>({"llama-3.1-8b", "qwen3-32b", "mixtral-8x7b", "gpt-oss-120b",
                           "qwen3-30b-a3b", "deepseek-r1", "command-r-plus"});
    const int isl = up_to(20'000);
    const int osl = 1 + up_to(4000);
    return job_for(model, isl, osl, pick<std::optional<Format>>({std::nullopt, fp8, nvfp4}));
  }
  System system() { return load_system(pick(system_names())); }
  Layout layout(const Model& model) { return pick(dividing_layouts(model, {}, 32)); }

 private:
  std::mt19937 bits_;
};

}  // namespace llmsim::test
