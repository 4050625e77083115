#include <fmt/format.h>
#include <fmt/ranges.h>

#include "launch/server.hpp"

namespace llmsim {
namespace {

void add_vllm_layout(Script& script, const Server& server) {
  const Layout& layout = server.layout;
  script.add("--tensor-parallel-size", layout.tp);
  if (layout.pp > 1) script.add("--pipeline-parallel-size", layout.pp);
  // vLLM's data-parallel ranks share the experts, so they are workers only in a dense model.
  if (!server.has_experts() && server.fits_one_node) script.workers = layout.dp;
  const int data_parallel = layout.attention_dp * script.workers;
  if (data_parallel > 1) script.add("--data-parallel-size", data_parallel);
  if (server.prompt_hold > 0) {
    script.notes.emplace_back(
        "The estimate has attention ranks read their prompts together, which this command does not "
        "arrange; --set engine.serving.prompt_hold=0 predicts it as it is.");
  }

  if (layout.ep == 1) return;
  if (layout.ep != server.ranks()) {
    script.obstacles.push_back(fmt::format(
        "vLLM spreads experts over all {0} GPUs of a stage or over none; use --ep {0} or --ep 1.",
        server.ranks()));
  }
  script.add("--enable-expert-parallel");
  if (server.spare_experts == 0) return;
  script.add("--enable-eplb");
  script.add("--eplb-config",
             fmt::format(R"('{{"num_redundant_experts": {}}}')", server.spare_experts));
}

void add_overlap(Script& script, const Server& server) {
  if (!server.layout.overlap) return;
  if (server.layout.ep == 1 || server.layout.pp > 1 || server.has_recurrence) {
    script.obstacles.emplace_back(
        "vLLM overlaps two batches only under expert parallelism, with no pipeline and no "
        "recurrent layers; leave out --overlap.");
  }
  script.add("--enable-dbo");
  if (!server.on_nvidia()) return;
  script.add("--all2all-backend", "deepep_low_latency");
  script.notes.emplace_back("DeepEP must be installed.");
}

void add_nodes(Script& script, const Server& server) {
  if (server.nodes == 1) return;
  if (server.layout.attention_dp % server.nodes == 0) {
    const int local = server.layout.attention_dp / server.nodes;
    script.add("--data-parallel-size-local", local);
    script.add("--data-parallel-address", R"("$HEAD_ADDR")");
    script.notes.push_back(fmt::format(
        "Run it on each of {} nodes, with HEAD_ADDR the address of node 0. On node n above 0, add "
        "--headless --data-parallel-start-rank with {} x n.",
        server.nodes, local));
    return;
  }
  script.add("--nnodes", server.nodes);
  script.add("--node-rank", R"("$NODE_RANK")");
  script.add("--master-addr", R"("$HEAD_ADDR")");
  script.notes.push_back(fmt::format(
      "Run it on each of {} nodes, with NODE_RANK counting from 0 and HEAD_ADDR the address of "
      "node 0. On the other nodes, add --headless.",
      server.nodes));
}

void add_vllm_cache(Script& script, const Server& server) {
  constexpr std::string_view flag = "--kv-cache-dtype";
  switch (server.precision.kv_cache.encoding) {
    case Encoding::bf16:
      script.add(flag, server.narrow_checkpoint_cache ? "bfloat16" : "auto");
      break;
    case Encoding::fp8:
    case Encoding::fp8_block:
      script.add(flag, server.architecture == Architecture::gaudi ? "fp8_inc" : "fp8");
      break;
    case Encoding::int8:
      script.add(flag, "int8_per_token_head");
      break;
    case Encoding::nvfp4:
      script.add(flag, "nvfp4");
      break;
    default:
      script.obstacles.push_back(
          fmt::format("vLLM has no {} KV cache; use --kv-cache bf16, fp8, int8 or nvfp4.",
                      to_string(server.precision.kv_cache)));
  }
  script.add(server.prefix_caching ? "--enable-prefix-caching" : "--no-enable-prefix-caching");
}

void add_vllm_speculation(Script& script, const Server& server) {
  if (server.drafter == Drafter::none) return;
  const std::string_view method =
      server.drafter == Drafter::mtp ? R"("mtp")" : R"("draft_model", "model": "'"$DRAFT_MODEL"'")";
  script.add("--speculative-config",
             fmt::format(R"('{{"method": {}, "num_speculative_tokens": {}}}')", method,
                         server.draft_tokens));
  if (server.layout.pp > 1)
    script.notes.emplace_back("Speculation in a pipeline needs a vLLM later than 0.15.0.");
}

}  // namespace

Script vllm_script(const Server& server) {
  Script script;
  if (!server.uneven_stages.empty())
    script.add(fmt::format("VLLM_PP_LAYER_PARTITION={}", fmt::join(server.uneven_stages, ",")));
  script.add("vllm serve", R"("$MODEL")");
  add_vllm_layout(script, server);
  add_overlap(script, server);
  add_nodes(script, server);
  script.add("--max-model-len", server.max_length);
  // Both limits hold for each data-parallel rank, and decode tokens count against the budget.
  script.add("--max-num-seqs", server.sequences);
  script.add("--max-num-batched-tokens",
             server.prefill_chunk + server.decode_tokens(server.sequences));
  // Without the flag, vLLM takes all the memory that it measures as free.
  const MemoryAccount& memory = server.memory;
  const Bytes usable = memory.capacity - (memory.runtime - memory.collectives - memory.graphs);
  if (const double share = 1 - memory.unused / usable; share < 0.99)
    script.add_share("--gpu-memory-utilization", share);
  add_vllm_cache(script, server);
  add_vllm_speculation(script, server);
  if (!server.on_nvidia() && !server.on_amd()) {
    script.notes.emplace_back(
        "vLLM runs on this chip through a plugin, which may lack some of these flags and formats.");
  }
  return script;
}

}  // namespace llmsim
