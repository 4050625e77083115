#include <fmt/format.h>

#include "launch/server.hpp"
#include "yaml/writer.hpp"

namespace llmsim {
namespace {

constexpr std::string_view options_file = "llmsim-trtllm.yaml";

void check_layout(Script& script, const Server& server) {
  const Layout& layout = server.layout;
  if (layout.tp > 1 && layout.attention_dp > 1) {
    script.obstacles.push_back(
        fmt::format("TensorRT-LLM either splits attention over all {0} GPUs of a stage or copies "
                    "it to each; use --tp {0} --attention-dp 1, or --tp 1 --attention-dp {0}.",
                    server.ranks()));
  }
  if (layout.overlap) {
    script.obstacles.emplace_back(
        "TensorRT-LLM has no option to overlap two batches; leave out --overlap.");
  }
  if (layout.pp > 1 && server.drafter != Drafter::none)
    script.obstacles.emplace_back("TensorRT-LLM does not speculate in a pipeline; use --pp 1.");
}

bool has_kernels(const Server& server, Encoding encoding) {
  switch (encoding) {
    case Encoding::bf16:
    case Encoding::int4:
      return true;
    case Encoding::fp8:
    case Encoding::fp8_block:
    case Encoding::mxfp4:
      return server.architecture != Architecture::ampere;
    case Encoding::mxfp8:
    case Encoding::nvfp4:
      return server.on_blackwell();
    default:
      return false;
  }
}

void check_weights(Script& script, const Server& server) {
  // The support table trails the kernels, so its near misses get a warning instead of a refusal.
  const Encoding doubtful = server.on_blackwell() ? Encoding::int4 : Encoding::mxfp4;
  for (const Encoding encoding : server.weights) {
    const std::string name = to_string(Format{.encoding = encoding});
    if (!has_kernels(server, encoding)) {
      script.obstacles.push_back(fmt::format(
          "TensorRT-LLM lists no {} weights on this GPU; use other --weights, or --launch vllm.",
          name));
    } else if (encoding == doubtful || encoding == Encoding::mxfp8) {
      script.notes.push_back(fmt::format(
          "TensorRT-LLM's support table omits {} on this GPU; check the guide for the model.",
          name));
    }
  }
}

std::string_view cache_type(Script& script, const Server& server) {
  const Encoding encoding = server.precision.kv_cache.encoding;
  if (encoding == Encoding::fp8 || encoding == Encoding::fp8_block) return "fp8";
  if (encoding == Encoding::nvfp4 && server.on_blackwell()) {
    script.notes.emplace_back("An nvfp4 KV cache needs a checkpoint that ModelOpt made for it.");
    return "nvfp4";
  }
  if (encoding != Encoding::bf16) {
    script.obstacles.push_back(
        fmt::format("TensorRT-LLM has no {} KV cache on this GPU; use --kv-cache bf16 or fp8.",
                    to_string(server.precision.kv_cache)));
  }
  return "auto";
}

/// The entries of the YAML file, for what has no flag in every release.
void write_options(YamlWriter& out, const Server& server, int batch, std::string_view cache) {
  out.row("cuda_graph_config", [&] {
    out.put("enable_padding", true);
    out.put("max_batch_size", batch);
  });
  out.row("kv_cache_config", [&] {
    out.put("dtype", cache);
    out.put("enable_block_reuse", server.prefix_caching);
  });
  out.put("enable_chunked_prefill", true);
  if (server.layout.attention_dp > 1) out.put("enable_attention_dp", true);
  if (server.prompt_hold > 0) {
    out.row("attention_dp_config", [&] {
      out.put("enable_balance", true);
      out.put("timeout_iters", server.prompt_hold);
      out.put("batching_wait_iters", 0);
    });
  }
  if (!server.uneven_stages.empty()) out.put("pp_partition", server.uneven_stages);
  if (server.spare_experts > 0) {
    // Rebalancing as the server runs needs no statistics beforehand.
    out.row("moe_config", [&] {
      out.row("load_balancer", [&] {
        out.put("num_slots", server.experts + server.spare_experts);
        out.put("layer_updates_per_iter", 2);
      });
    });
  }
  const bool by_model = server.drafter == Drafter::model;
  if (!by_model && server.drafter != Drafter::mtp) return;
  out.row("speculative_config", [&] {
    out.put("decoding_type", by_model ? "Draft_Target" : "MTP");
    out.put("max_draft_len", server.draft_tokens);
    if (by_model) out.put("speculative_model", "$DRAFT_MODEL");
  });
  if (by_model) out.put("disable_overlap_scheduler", true);
}

void add_program(Script& script, const Server& server) {
  if (server.nodes > 1) {
    const int gpus = server.layout.worker_gpus();
    script.add(fmt::format("srun -N {} --ntasks {} --ntasks-per-node {} --mpi=pmix", server.nodes,
                           gpus, gpus / server.nodes));
    script.notes.push_back(fmt::format(
        "Run it once, under Slurm, from a folder that all {} nodes share. Give srun your cluster's "
        "GPU and container options.",
        server.nodes));
  }
  script.add(server.nodes > 1 ? "trtllm-llmapi-launch trtllm-serve" : "trtllm-serve",
             R"("$MODEL")");
}

}  // namespace

Script trtllm_script(const Server& server) {
  if (!server.on_nvidia())
    return {.obstacles = {"TensorRT-LLM runs only on NVIDIA GPUs; use --launch vllm."}};
  Script script;
  check_layout(script, server);
  check_weights(script, server);

  // Its limits hold for one attention rank, and for each of the batches in a pipeline.
  const Layout& layout = server.layout;
  const int batch = divide_up(server.sequences, layout.pp);
  YamlWriter yaml;
  yaml.map([&] { write_options(yaml, server, batch, cache_type(script, server)); });
  script.setup = fmt::format("cat > {} <<EOF\n{}\nEOF\n", options_file, yaml.text());
  add_program(script, server);
  script.add("--tp_size", server.ranks());
  if (layout.pp > 1) script.add("--pp_size", layout.pp);
  if (server.has_experts()) script.add("--ep_size", layout.ep);
  script.add("--max_seq_len", server.max_length);
  script.add("--max_batch_size", batch);
  script.add("--max_num_tokens", server.prefill_chunk + server.decode_tokens(batch));
  const MemoryAccount& memory = server.memory;
  script.add_share("--kv_cache_free_gpu_memory_fraction",
                   memory.kv_pool / (memory.kv_pool + memory.unused));
  script.add("--extra_llm_api_options", options_file);
  if (server.spare_experts > 0) {
    script.notes.emplace_back(
        "The load balancer needs GDRCopy, and a moe_config backend that supports it; TensorRT-LLM "
        "documents it under attention DP alone.");
  }
  return script;
}

}  // namespace llmsim
