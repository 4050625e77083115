// Times `step_time` on a cost graph against a bare loop over the same operator formulas.
// Run it with `./dev bench graph`. docs/accuracy.md gives the method.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "graph/stages.hpp"
#include "serving/resolved_job.hpp"

namespace llmsim {
namespace {

constexpr int rounds = 21;
constexpr int passes = 100;
constexpr int batch_sizes = 128;
constexpr double context = 4000;

/// An operator with nothing left to look up or dispatch.
template <typename Shape>
struct Call {
  Shape shape;
  std::size_t tokens = 0;  ///< Its place in `Input::tokens`.
  double layers = 0;
};

template <typename Variant>
struct CallsByKind;
template <typename... Shapes>
struct CallsByKind<std::variant<Shapes...>> {
  std::tuple<std::vector<Call<Shapes>>...> lists;
};
using Calls = CallsByKind<Work>;

/// A batch with its tokens counted beforehand, in the order of `Tokens`.
struct Input {
  Batch batch;
  std::array<double, static_cast<std::size_t>(Tokens::worker) + 1> tokens{};
};

std::vector<Input> make_inputs(const Layout& layout, double prompt_tokens) {
  std::vector<Input> inputs;
  for (int users = 1; users <= batch_sizes; ++users) {
    const double prompts = prompt_tokens > 0 ? 1 : 0;
    Batch batch{.decoding = {.count = static_cast<double>(users), .cached = context},
                .prompts = {.count = prompts, .queries = std::max(1.0, prompt_tokens)}};
    batch.worker_tokens = batch.tokens() * layout.attention_dp;
    inputs.push_back({batch,
                      {batch.tokens(), batch.decode_tokens(), prompt_tokens, prompt_tokens,
                       batch.decode_tokens() + prompts, batch.worker_tokens}});
  }
  return inputs;
}

/// The operators that have work in batches like `sample`, for a graph of one stage.
Calls flatten_graph(const StagedGraph& graph, const Input& sample) {
  Calls calls;
  for (std::size_t i = 0; i < graph.layers->segments.size(); ++i) {
    const double layers = graph.stages.front().counts[i];
    for (const Operator& op : graph.layers->segments[i].operators) {
      const auto tokens = static_cast<std::size_t>(op.tokens);
      if (sample.tokens.at(tokens) <= 0) continue;
      std::visit(
          [&]<typename Shape>(const Shape& shape) {
            std::get<std::vector<Call<Shape>>>(calls.lists).push_back({shape, tokens, layers});
          },
          op.work);
    }
  }
  return calls;
}

template <typename Shape>
Cost formula(const Call<Shape>& call, const Input& input, const Device& device) {
  const Shape& op = call.shape;
  const Batch& batch = input.batch;
  const double tokens = input.tokens[call.tokens];
  if constexpr (std::is_same_v<Shape, Matmul>) {
    return matmul_cost(op, tokens, device);
  } else if constexpr (std::is_same_v<Shape, Elementwise>) {
    return elementwise_cost(op, tokens, device);
  } else if constexpr (std::is_same_v<Shape, RoutedExperts>) {
    return experts_cost(op, tokens, device);
  } else if constexpr (std::is_same_v<Shape, AttentionShape>) {
    return call.tokens == static_cast<std::size_t>(Tokens::decoding)
               ? decode_attention_cost(op, batch.decoding, device)
               : prefill_attention_cost(op, batch.prompts, device);
  } else if constexpr (std::is_same_v<Shape, Scan>) {
    return scan_cost(op, batch.decoding, batch.prompts, device);
  } else if constexpr (std::is_same_v<Shape, TokenCollective>) {
    return collective_cost({op.kind, group_of(op)}, tokens * op.per_token, device);
  } else if constexpr (std::is_same_v<Shape, Exchange>) {
    return exchange_cost(op, tokens * op.share, device);
  } else {
    throw std::logic_error("no language model has this kind of work");
  }
}

/// The plain sum of the operators' times, with no schedule.
Time bare_time(const Calls& calls, const Input& input, const Device& device) {
  Time sum;
  const auto add = [&](const auto& list) {
    for (const auto& call : list) sum += call.layers * formula(call, input, device).time;
  };
  std::apply([&](const auto&... lists) { (add(lists), ...); }, calls.lists);
  return sum;
}

struct Timing {
  std::vector<double> ns;  ///< For one evaluation, in each round.
  Time predicted;          ///< Summed and checked, so that no call can be optimised away.

  void add_round(const std::vector<Input>& inputs, const auto& evaluate) {
    const auto start = std::chrono::steady_clock::now();
    for (int pass = 0; pass < passes; ++pass) {
      for (const Input& input : inputs) predicted += evaluate(input);
    }
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    ns.push_back(took.count() / (passes * batch_sizes));
  }

  [[nodiscard]] double median() {
    std::ranges::sort(ns);
    return ns[ns.size() / 2];
  }
};

void compare(const std::string& model, Encoding weights, const std::string& system_name,
             const Layout& layout) {
  const Job job{.model = load_model(model),
                .workload = {.isl = static_cast<int>(context), .osl = 500},
                .precision = {.weights = Format{weights}}};
  const ResolvedJob resolved = resolve(job);
  const Device device = make_platform(load_system(system_name), resolved).device;
  const StagedGraph graph =
      build_graph(resolved.model, resolved.precision, layout, device.scale_up.domain);

  for (const double prompt_tokens : {0.0, context}) {
    const std::vector<Input> inputs = make_inputs(layout, prompt_tokens);
    const Calls calls = flatten_graph(graph, inputs.front());
    Timing ours;
    Timing bare;
    for (int round = 0; round < rounds; ++round) {
      ours.add_round(inputs,
                     [&](const Input& in) { return step_time(graph, in.batch, device).latency; });
      bare.add_round(inputs, [&](const Input& in) { return bare_time(calls, in, device); });
    }
    // With two resources, overlap can at best halve the sum.
    const double share = ours.predicted / bare.predicted;
    if (share < 0.5 || share > 1 + 1e-9) {
      throw std::logic_error(fmt::format("the graph's step is {} of the bare loop's", share));
    }
    fmt::print("| {} on {}, {} | {:.0f} | {:.0f} | {:.2f}x | {:.3f} |\n", model, system_name,
               prompt_tokens > 0 ? "with a prompt" : "decoding", ours.median(), bare.median(),
               ours.median() / bare.median(), share);
  }
}

}  // namespace
}  // namespace llmsim

int main() {
  using llmsim::Encoding;
  fmt::print("| Step | `step_time`, ns | Bare loop, ns | Ratio | Step over sum of operators |\n");
  fmt::print("| --- | ---: | ---: | ---: | ---: |\n");
  llmsim::compare("qwen3-32b", Encoding::fp8, "h200-sxm", {.tp = 4});
  llmsim::compare("deepseek-v3", Encoding::nvfp4, "gb200-nvl72", {.ep = 32, .attention_dp = 32});
  fmt::print("\nMedian of {} rounds, on one thread.\n", llmsim::rounds);
}
