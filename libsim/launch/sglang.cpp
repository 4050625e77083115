#include <fmt/format.h>
#include <fmt/ranges.h>

#include "launch/server.hpp"

namespace llmsim {
namespace {

/// A rank's chunk must be whole pages of the KV cache, and the usual page sizes divide this.
constexpr int page_tokens = 64;
// SGLang's defaults, which the command raises only where the point needs more.
constexpr int default_prefill_tokens = 16384;
constexpr int default_dispatch_tokens = 128;
constexpr int default_graph_batch = 256;
/// The most that DeepEP's low-latency kernels dispatch from one GPU.
constexpr int max_dispatch_tokens = 1024;

/// SGLang's all-to-all backends take only whole experts.
bool dispatches(const Server& server) {
  return server.layout.attention_dp > 1 && server.layout.ep == server.ranks() &&
         (server.on_nvidia() || server.on_amd());
}

int dispatch_tokens(const Server& server) {
  return divide_up(server.decode_tokens(server.sequences), server.layout.tp);
}

void add_variables(Script& script, const Server& server) {
  if (!server.uneven_stages.empty())
    script.add(fmt::format("SGLANG_PP_LAYER_PARTITION={}", fmt::join(server.uneven_stages, ",")));
  const int tokens = dispatch_tokens(server);
  if (dispatches(server) && server.on_nvidia() && tokens > default_dispatch_tokens &&
      tokens <= max_dispatch_tokens) {
    script.add(fmt::format("SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK={}",
                           divide_up(tokens, default_dispatch_tokens) * default_dispatch_tokens));
  }
}

void add_sglang_layout(Script& script, const Server& server) {
  const Layout& layout = server.layout;
  script.add("--tp-size", server.ranks());
  if (layout.pp > 1) {
    script.add("--pp-size", layout.pp);
    script.add("--disable-overlap-schedule");
  }
  if (layout.attention_dp > 1) {
    script.add("--dp-size", layout.attention_dp);
    script.add("--enable-dp-attention");
    // Left alone, the output head and the dense layers are split over all ranks.
    script.add("--enable-dp-lm-head");
    if (layout.tp == 1) script.add("--moe-dense-tp-size", 1);
    if (server.prompt_hold > 0) {
      script.notes.push_back(fmt::format(
          "The estimate has attention ranks read their prompts together. If your release has them, "
          "add --enable-prefill-delayer --prefill-delayer-max-delay-passes {}.",
          server.prompt_hold));
    }
  } else if (layout.dp > 1 && server.fits_one_node) {
    script.add("--dp-size", layout.dp);
    script.workers = layout.dp;
  }
  if (server.nodes == 1) return;
  script.add("--nnodes", server.nodes);
  script.add("--node-rank", R"("$NODE_RANK")");
  script.add("--dist-init-addr", R"("$HEAD_ADDR:25000")");
  script.notes.push_back(
      fmt::format("Run it on each of {} nodes, with NODE_RANK counting from 0 and HEAD_ADDR the "
                  "address of node 0.",
                  server.nodes));
}

void add_experts(Script& script, const Server& server) {
  if (server.layout.ep > 1) script.add("--ep-size", server.layout.ep);
  if (dispatches(server)) {
    script.add("--moe-a2a-backend", server.on_amd() ? "mori" : "deepep");
    if (server.on_nvidia() && dispatch_tokens(server) > max_dispatch_tokens)
      script.add("--deepep-mode", "normal");
    script.notes.push_back(
        fmt::format("{} must be installed.", server.on_amd() ? "MoRI" : "DeepEP"));
  }
  if (server.spare_experts > 0) {
    script.add("--enable-eplb");
    script.add("--ep-num-redundant-experts", server.spare_experts);
  }
  if (!server.layout.overlap) return;
  script.add("--enable-two-batch-overlap");
  if (dispatches(server)) return;
  script.obstacles.push_back(
      fmt::format("SGLang overlaps two batches only with --ep {}, on NVIDIA or AMD GPUs; leave out "
                  "--overlap.",
                  server.ranks()));
}

void add_limits(Script& script, const Server& server) {
  const Layout& layout = server.layout;
  const bool mixes = layout.pp == 1 && server.drafter == Drafter::none;
  const int tokens = server.prefill_chunk + (mixes ? server.sequences : 0);
  const std::int64_t chunk = std::int64_t{divide_up(tokens, page_tokens)} * page_tokens;
  script.add("--context-length", server.max_length);
  // SGLang divides these two among the attention ranks.
  script.add("--max-running-requests", std::int64_t{server.sequences} * layout.attention_dp);
  script.add("--chunked-prefill-size", chunk * layout.attention_dp);
  if (chunk > default_prefill_tokens) script.add("--max-prefill-tokens", chunk);
  if (mixes) {
    script.add("--enable-mixed-chunk");
  } else {
    script.notes.emplace_back(
        "In a pipeline or with speculation, SGLang reads prompts in steps of their own, whereas "
        "the "
        "estimate decodes beside them.");
  }
  const MemoryAccount& memory = server.memory;
  script.add_share("--mem-fraction-static", (memory.weights + memory.kv_pool) /
                                                (memory.capacity - memory.runtime + memory.graphs));
  if (server.sequences <= default_graph_batch) return;
  script.notes.push_back(
      fmt::format("The estimate assumes CUDA graphs for batches of {}, which may be above SGLang's "
                  "default; the flag that raises it depends on the release.",
                  server.sequences));
}

void add_weights(Script& script, const Server& server) {
  if (server.uses(Encoding::fp6))
    script.obstacles.emplace_back("SGLang lists no fp6 weights; use --weights fp8 or mxfp4.");
  if (!server.uses(Encoding::nvfp4) || server.on_amd()) return;
  if (!server.on_blackwell()) {
    script.obstacles.emplace_back(
        "SGLang runs nvfp4 weights only on Blackwell and AMD GPUs; use --weights fp8 or int4.");
  }
  script.add("--quantization", "modelopt_fp4");
  script.notes.emplace_back("Leave out --quantization unless ModelOpt made the checkpoint.");
}

void add_sglang_cache(Script& script, const Server& server) {
  constexpr std::string_view flag = "--kv-cache-dtype";
  switch (server.precision.kv_cache.encoding) {
    case Encoding::bf16:
      script.add(flag, server.narrow_checkpoint_cache ? "bfloat16" : "auto");
      break;
    case Encoding::fp8:
    case Encoding::fp8_block:
      script.add(flag, "fp8_e4m3");
      break;
    case Encoding::mxfp8:
    case Encoding::nvfp4:
      script.add(flag, to_string(server.precision.kv_cache));
      break;
    default:
      script.obstacles.push_back(
          fmt::format("SGLang has no {} KV cache; use --kv-cache bf16, fp8, mxfp8 or nvfp4.",
                      to_string(server.precision.kv_cache)));
  }
  if (!server.prefix_caching) script.add("--disable-radix-cache");
}

void add_sglang_speculation(Script& script, const Server& server) {
  if (server.drafter == Drafter::none) return;
  if (server.layout.pp > 1)
    script.obstacles.emplace_back("SGLang does not speculate in a pipeline; use --pp 1.");
  script.add("--speculative-algorithm", server.drafter == Drafter::mtp ? "EAGLE" : "STANDALONE");
  if (server.drafter == Drafter::model) {
    script.add("--speculative-draft-model-path", R"("$DRAFT_MODEL")");
    if (server.layout.attention_dp > 1) {
      script.obstacles.emplace_back(
          "SGLang takes no separate draft model under attention DP; use --attention-dp 1.");
    }
  }
  // One chain of drafts. The last flag counts the token that the chain starts from.
  script.add("--speculative-num-steps", server.draft_tokens);
  script.add("--speculative-eagle-topk", 1);
  script.add("--speculative-num-draft-tokens", server.draft_tokens + 1);
}

}  // namespace

Script sglang_script(const Server& server) {
  if (server.architecture == Architecture::tpu)
    return {.obstacles = {"sglang.launch_server does not run on TPUs; use --launch vllm."}};
  Script script;
  add_variables(script, server);
  script.add("python -m sglang.launch_server --model-path", R"("$MODEL")");
  add_sglang_layout(script, server);
  add_experts(script, server);
  add_limits(script, server);
  add_weights(script, server);
  add_sglang_cache(script, server);
  add_sglang_speculation(script, server);
  return script;
}

}  // namespace llmsim
