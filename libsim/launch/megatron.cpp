// The flags were read from Megatron-LM's examples/llama/train_llama3_8b_h100_fp8.sh, its guide to
// Megatron-FSDP, and transformer_config.py of release 0.16.1.

#include "launch/megatron.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace llmsim {
namespace {

void add_megatron_model(Script& script, const TrainingJob& job) {
  const Model& model = job.model;
  const Block& block = model.blocks.front();
  const auto& mlp = std::get<Mlp>(block.feed_forward);
  script.add("--num-layers", block.count);
  script.add("--hidden-size", model.hidden);
  script.add("--ffn-hidden-size", mlp.width);
  script.add("--num-attention-heads", std::get<Attention>(block.mixer).heads);
  script.add("--seq-length", job.seq_len);
  script.add("--max-position-embeddings", job.seq_len);
  script.add("--vocab-size", model.vocab - 1);  // The tokenizer adds one.
  if (mlp.gated) script.add("--swiglu");
  if (!mlp.bias) script.add("--disable-bias-linear");
  if (model.norm_vectors == 1) script.add("--normalization", "RMSNorm");
  if (model.learned_positions == 0) script.add("--position-embedding-type", "rope");
  if (!model.tied_embeddings) script.add("--untie-embeddings-and-output-weights");
}

/// The layers of each chunk, between the embedding and the loss. The later ones take the rest.
std::string uneven_chunks(int layers, int chunks) {
  Lines parts;
  for (int chunk = 0; chunk < chunks; ++chunk)
    parts.emplace_back(static_cast<std::size_t>((layers + chunk) / chunks), 't');
  return fmt::format("E{}L", fmt::join(parts, "|"));
}

void add_megatron_layout(Script& script, const TrainingLayout& layout, int layers, bool switched) {
  script.add("--tensor-model-parallel-size", layout.tp);
  if (layout.tp > 1) script.add("--sequence-parallel");
  if (layout.tp > 1 && switched) script.add("--tp-comm-overlap");
  script.add("--context-parallel-size", layout.cp);
  script.add("--pipeline-model-parallel-size", layout.pp);
  if (const int chunks = layout.pp * layout.virtual_stages; layers % chunks != 0) {
    script.add("--pipeline-model-parallel-layout", uneven_chunks(layers, chunks));
  } else if (layout.virtual_stages > 1) {
    script.add("--num-layers-per-virtual-pipeline-stage", layers / chunks);
  }
  script.add("--micro-batch-size", layout.micro_batch);
  if (layout.recompute == Recompute::selective) script.add("--recompute-granularity", "selective");
  if (layout.recompute != Recompute::full) return;
  script.add("--recompute-granularity", "full");
  script.add("--recompute-method", "uniform");
  script.add("--recompute-num-layers", 1);
}

void add_megatron_sharding(Script& script, const TrainingLayout& layout) {
  const bool fsdp = layout.sharding >= Sharding::zero2;
  script.set("CUDA_DEVICE_MAX_CONNECTIONS", fsdp ? "32" : "1");  // Megatron insists on both.
  if (layout.dp * layout.cp > 1) script.add("--overlap-grad-reduce");
  if (layout.sharding == Sharding::none) return;
  script.add("--use-distributed-optimizer");
  if (layout.dp * layout.cp > 1) script.add("--overlap-param-gather");
  if (!fsdp) return;
  script.add("--use-megatron-fsdp");
  script.add("--data-parallel-sharding-strategy",
             layout.sharding == Sharding::fsdp ? "optim_grads_params" : "optim_grads");
  script.add("--no-gradient-accumulation-fusion");
  script.add("--ckpt-format", "fsdp_dtensor");
}

}  // namespace

Script megatron_script(const TrainingJob& job, const TrainingLayout& layout, const System& system,
                       int nodes, int steps) {
  const std::string meeting =
      nodes == 1 ? "--standalone"
                 : fmt::format(R"(--nnodes {} --node-rank "$NODE_RANK" --master-addr "$HEAD_ADDR")",
                               nodes);
  Script script{
      .program = fmt::format(R"(torchrun {} --nproc-per-node {} "$MEGATRON_DIR/pretrain_gpt.py")",
                             meeting, layout.gpus() / nodes)};
  add_megatron_model(script, job);
  add_megatron_layout(script, layout, job.model.blocks.front().count,
                      system.scale_up.topology == Topology::switched);
  add_megatron_sharding(script, layout);
  script.add("--bf16");
  if (job.precision == Encoding::fp8 && system.gpu.peak.contains(Arithmetic::fp8))
    script.add("--fp8-format", "hybrid");
  script.add("--global-batch-size", job.global_batch);
  script.add("--train-iters", steps);
  script.add("--attention-dropout 0 --hidden-dropout 0 --init-method-std 0.006 --lr 1e-5");
  script.add("--mock-data --tokenizer-type NullTokenizer --no-create-attention-mask-in-dataloader");
  script.add("--split 99,1,0 --eval-iters 0 --eval-interval 100000 --log-interval 1");
  return script;
}

}  // namespace llmsim
