// What would Qwen3-32B gain if a small scorer picked 2,048 keys for each query to read?

#include <iostream>

#include "llmsim/llmsim.hpp"

int main() {
  using namespace llmsim;
  const Job job{.model = load_model("qwen3-32b"), .workload = {.isl = 30'000, .osl = 1000}};
  const Deployment on{.system = load_system("h200-sxm"), .layout = {.tp = 2}, .concurrency = 16};
  const CostGraph today = std::get<CostGraph>(cost_graph(job, on));

  CostGraph sparse = today;
  for (const Operator& op : today.operators()) {
    if (op.name == "qkv projection") {
      const auto keys =
          sparse.insert_after(op.id, "scorer", Matmul{.inputs = 5120, .outputs = 576});
      sparse.insert_after(keys, "scorer", AttentionShape{.heads = 8, .kv_heads = 1, .widths = 64});
    } else if (const auto* full = std::get_if<AttentionShape>(&op.work)) {
      AttentionShape picked = *full;
      picked.top_k = 2048;
      sparse.replace(op.id, picked);
    }
  }

  for (const CostGraph& graph : {today, sparse}) {
    const auto result = std::get<Estimate>(estimate(job, on, graph));
    std::cout << result.point.tpot.value().in(millisecond) << " ms a token, "
              << result.memory.kv_per_sequence.in(gigabyte) << " GB of KV cache a sequence\n";
  }
}
