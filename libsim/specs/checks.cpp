#include "specs/checks.hpp"
#include "specs/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <variant>

#include "specs/checker.hpp"
#include "specs/costs_file.hpp"
#include "specs/listed_operators.hpp"
#include "yaml/quantities.hpp"

namespace llmsim {
namespace {

// The limits lie far above real use. They keep products of sizes within 64 bits, and of degrees
// within an int.
constexpr double max_gpus = 1 << 20;
constexpr double max_tokens = 1 << 26;
constexpr double max_width = 1 << 20;
constexpr double max_heads = 1 << 12;
constexpr double max_layers = 1 << 12;
constexpr double max_parameters = 1e17;
constexpr Range gpu_count{1, max_gpus};
constexpr Range token_count{1, max_tokens};
constexpr Range user_count{1, max_users};
constexpr Range searched_gpus{1, 1024};
constexpr Range width{1, max_width};
constexpr Range head_count{1, max_heads};
constexpr Range head_width{1, 1 << 14};
constexpr Range norm_count{0, 64};
constexpr Range spare_experts{0, 1 << 16};
constexpr Range bandwidth{1e6, 1e21};
constexpr Range latency{0, 1};

void check_gpu(const Gpu& gpu) {
  const Checker fields("gpu");
  if (!gpu.peak.contains(Arithmetic::bf16)) {
    fields.refuse("peak.bf16", "is required");
  }
  for (const auto& [arithmetic, rate] : gpu.peak) {
    fields.at("peak").within(to_string(arithmetic), rate, {1e9, 1e24});
  }
  fields.within("hbm_capacity", gpu.hbm_capacity, {1e6, 1e18});
  fields.within("hbm_bandwidth", gpu.hbm_bandwidth, bandwidth);
  fields.within("sms", gpu.sms, {1, 1 << 20});
  fields.within("tdp", gpu.tdp, {1, 1e6});
  fields.within("die_area_mm2", gpu.die_area_mm2, {1, 1e6});
  fields.within("power_strain", gpu.power_strain, {0.05, 4});
  fields.within("inline_ecc", gpu.inline_ecc, {0, 0.5});
}

// Each check_part returns a bound on the outputs of the part's matrices that read the hidden state.

double check_part(const Checker& /*block*/, std::monostate /*none*/) { return 0; }

void check_indexer(const Checker& fields, const std::optional<Indexer>& indexer) {
  if (!indexer) return;
  fields.within("indexer.heads", indexer->heads, head_count);
  fields.within("indexer.head_dim", indexer->head_dim, head_width);
  fields.within("indexer.top_k", indexer->top_k, token_count);
}

double check_part(const Checker& block, const Attention& attention) {
  const Checker fields = block.at("attention");
  fields.within("heads", attention.heads, head_count);
  fields.divides_heads("kv_heads", attention.kv_heads, attention.heads);
  fields.within("head_dim", attention.head_dim, head_width);
  fields.within("window", attention.window, token_count);
  if (attention.chunked && !attention.window) {
    fields.refuse("chunked", "needs a window, which is the length of a chunk");
  }
  fields.within("v_dim", attention.v_dim, head_width);
  check_indexer(fields, attention.indexer);
  return 5.0 * attention.heads * std::max(attention.head_dim, attention.v_dim.value_or(0));
}

double check_part(const Checker& block, const LatentAttention& attention) {
  const Checker fields = block.at("latent_attention");
  fields.within("heads", attention.heads, head_count);
  fields.within("q_rank", attention.q_rank, width);
  fields.within("kv_rank", attention.kv_rank, width);
  fields.within("nope_dim", attention.nope_dim, head_width);
  fields.within("rope_dim", attention.rope_dim, {0, head_width.high});
  fields.within("v_dim", attention.v_dim, head_width);
  fields.within("window", attention.window, token_count);
  check_indexer(fields, attention.indexer);
  return 2.0 * attention.heads * (attention.nope_dim + attention.rope_dim + attention.v_dim);
}

double check_part(const Checker& block, const CompressedAttention& attention) {
  const Checker fields = block.at("compressed_attention");
  fields.within("heads", attention.heads, head_count);
  fields.within("head_dim", attention.head_dim, head_width);
  fields.within("rope_dim", attention.rope_dim, {0, static_cast<double>(attention.head_dim)});
  fields.within("q_rank", attention.q_rank, width);
  fields.divides_heads("output_groups", attention.output_groups, attention.heads);
  fields.within("output_rank", attention.output_rank, head_width);
  fields.within("window", attention.window, token_count);
  fields.within("ratio", attention.ratio, {0, head_width.high});
  if (attention.indexer && attention.ratio == 0)
    fields.refuse("indexer", "needs a ratio, since it picks among pooled vectors");
  check_indexer(fields, attention.indexer);
  return 2.0 * attention.heads * (attention.head_dim + attention.output_rank);
}

double check_part(const Checker& block, const Recurrent& recurrent) {
  const Checker fields = block.at("recurrent");
  fields.within("heads", recurrent.heads, head_count);
  fields.within("head_dim", recurrent.head_dim, head_width);
  fields.divides_heads("key_heads", recurrent.key_heads, recurrent.heads);
  fields.within("state_dim", recurrent.state_dim, head_width);
  fields.within("conv_kernel", recurrent.conv_kernel, {1, 1024});
  return 3.0 * recurrent.heads * (recurrent.head_dim + recurrent.state_dim);
}

double check_part(const Checker& block, const Mlp& mlp) {
  block.within("mlp.width", mlp.width, width);
  return 3.0 * mlp.width;
}

double check_part(const Checker& block, const Experts& experts) {
  const Checker fields = block.at("experts");
  fields.within("count", experts.count, {1, 1 << 16});
  fields.within("top_k", experts.top_k, {1, static_cast<double>(experts.count)});
  fields.within("width", experts.width, width);
  fields.within("shared_width", experts.shared_width, {0, max_width});
  fields.within("latent", experts.latent, width);
  fields.within("zero_count", experts.zero_count, spare_experts);
  if (experts.shared_gate && experts.shared_width == 0) {
    fields.refuse("shared_gate", "needs a shared_width");
  }
  return (3.0 * experts.count * experts.width) + (3.0 * experts.shared_width);
}

double check_block(const Checker& blocks, const std::string& index, const Block& block) {
  const Checker fields = blocks.at(index);
  fields.within("norm_vectors", block.norm_vectors, norm_count);
  const bool mixes = !std::holds_alternative<std::monostate>(block.mixer);
  const bool feeds = !std::holds_alternative<std::monostate>(block.feed_forward);
  if (!mixes && !feeds) {
    blocks.refuse(
        index,
        "needs attention, latent_attention, compressed_attention, recurrent, mlp or experts");
  }
  for (const auto& [key, stored] : {std::pair{"mixer_format", block.mixer_format},
                                    {"feed_forward_format", block.feed_forward_format},
                                    {"shared_format", block.shared_format}}) {
    if (stored) fields.at(key).within("bits", stored->bits, {1, 32});
  }
  if (block.parallel && !(mixes && feeds)) {
    fields.refuse("parallel", "needs both a mixer and a feed-forward layer");
  }
  const auto part = [&](const auto& kind) { return check_part(fields, kind); };
  const double mixer = std::visit(part, block.mixer);
  return mixer + std::visit(part, block.feed_forward);
}

void check_format(const Checker& fields, std::string_view key, std::optional<Format> format) {
  if (format) {
    fields.at(key).within("group", format->group, {0, max_width});
  }
}

void check_served(std::string_view flag, const Model& model) {
  check(model);
  if (!lists_operators(model)) return;
  throw InputError(
      fmt::format("{}: {} lists its operators, so it can only be trained; use llmsim train, or a "
                  "language model",
                  flag, model.name));
}

void check_speculation(const Speculation& speculation) {
  const Checker fields;
  fields.within("draft_tokens", speculation.draft_tokens, {0, 64});
  if (speculation.draft_tokens == 0) {
    if (speculation.acceptance_rate || speculation.accepted_tokens || speculation.draft_model) {
      fields.refuse("draft_tokens", "must be at least 1 when an acceptance or a drafter is given");
    }
    return;
  }
  if (speculation.acceptance_rate.has_value() == speculation.accepted_tokens.has_value()) {
    fields.refuse("draft_tokens", "needs exactly one of acceptance_rate and accepted_tokens");
  }
  fields.within("acceptance_rate", speculation.acceptance_rate, {0, 1});
  fields.within("accepted_tokens", speculation.accepted_tokens,
                {1, speculation.draft_tokens + 1.0});
  if (speculation.draft_model) {
    check_served("--draft-model", *speculation.draft_model);
  }
}

void check_tier(const Checker& fields, const std::optional<CacheTier>& tier) {
  if (!tier) return;
  fields.within("capacity", tier->capacity, {0, 1e18});
  fields.within("bandwidth", tier->bandwidth, bandwidth);
  fields.within("included", tier->included, {0, 1e18});
  fields.within("usd_per_tb", tier->per_terabyte.in(dollar), {0, 1e9});
}

void check_tower(const Checker& fields, const VisionTower& tower) {
  fields.within("layers", tower.layers, {1, max_layers});
  fields.within("hidden", tower.hidden, width);
  fields.within("mlp_width", tower.mlp_width, width);
  fields.within("patch", tower.patch, {1, 1024});
  fields.within("merge", tower.merge, {1, 64});
  fields.within("tile", tower.tile, {1.0 * tower.patch, 1 << 16});
  fields.within("max_tiles", tower.max_tiles, {1, 1024});
}

/// For a Layout or LayoutPins.
template <typename Degrees>
void check_degrees(const Checker& fields, const Degrees& layout) {
  fields.within("tp", layout.tp, gpu_count);
  fields.within("pp", layout.pp, gpu_count);
  fields.within("ep", layout.ep, gpu_count);
  fields.within("attention_dp", layout.attention_dp, gpu_count);
  fields.within("dp", layout.dp, gpu_count);
  fields.within("redundant_experts", layout.redundant_experts, spare_experts);
  fields.within("decode_cp", layout.decode_cp, gpu_count);
  fields.within("prefill_cp", layout.prefill_cp, gpu_count);
  double gpus = 1;
  for (const std::optional<int> degree :
       {layout.tp, layout.attention_dp, layout.pp, layout.dp, layout.prefill_cp}) {
    gpus *= degree.value_or(1);
  }
  fields.within("tp x attention_dp x pp x dp", gpus, gpu_count);
}

}  // namespace

void check(const System& system) {
  check_gpu(system.gpu);
  const Checker fields("system");
  if (system.name.empty()) {
    fields.refuse("name", "must not be empty");
  }
  fields.within("gpus_per_node", system.gpus_per_node, gpu_count);
  fields.within("scale_up.domain", system.scale_up.domain, gpu_count);
  fields.within("scale_up.bandwidth", system.scale_up.bandwidth, bandwidth);
  fields.within("scale_up.latency", system.scale_up.latency, latency);
  if (const std::optional<Bridge>& bridge = system.scale_up.bridge) {
    if (system.scale_up.topology != Topology::pcie)
      fields.refuse("scale_up.bridge", "needs the topology pcie; set it to null for any other");
    fields.within("scale_up.bridge.gpus", bridge->gpus, {2, 8});
    fields.within("scale_up.bridge.bandwidth", bridge->bandwidth, bandwidth);
  }
  fields.within("scale_out.bandwidth", system.scale_out.bandwidth, bandwidth);
  fields.within("scale_out.latency", system.scale_out.latency, latency);
  fields.within("scale_out.base_latency", system.scale_out.base_latency, latency);
  fields.within("scale_out.rank_latency", system.scale_out.rank_latency, latency);
  check_tier(fields.at("host_cache"), system.host_cache);
  check_tier(fields.at("ssd_cache"), system.ssd_cache);
  check(system.costs);
}

void check(const Model& model) {
  const Checker fields("model");
  const bool listed = lists_operators(model);
  fields.within("hidden", model.hidden, listed ? Range{} : width);
  fields.within("vocab", model.vocab, listed ? Range{} : Range{1, 1 << 24});
  fields.within("learned_positions", model.learned_positions, {0, max_tokens});
  fields.within("norm_vectors", model.norm_vectors, norm_count);
  fields.within("max_context", model.max_context, token_count);
  fields.within("mtp_layers", model.mtp_layers, listed ? Range{} : Range{0, 64});
  fields.within("residual_streams", model.residual_streams, {1, 64});
  fields.within("residual_block", model.residual_block, {0, max_layers});
  fields.within("tower_params", static_cast<double>(model.tower_params), {0, 1e15});
  if (model.vision) check_tower(fields.at("vision"), *model.vision);
  if (const auto& table = model.layer_embeddings) {
    fields.within("layer_embeddings.vocab", table->vocab, {1, 1 << 24});
    fields.within("layer_embeddings.width", table->width, head_width);
  }
  double layers = 0;
  double parameter_bound = 0;
  if (model.blocks.size() > max_blocks) {
    fields.refuse(
        "blocks",
        fmt::format("{} kinds of block are too many; allowed: up to {}, each with a count",
                    model.blocks.size(), max_blocks));
  }
  for (std::size_t i = 0; i < model.blocks.size(); ++i) {
    const Block& block = model.blocks[i];
    const Checker blocks = fields.at("blocks");
    const std::string index = std::to_string(i);
    blocks.at(index).within("count", block.count, {1, max_layers});
    layers += block.count;
    parameter_bound += block.count * (listed ? check_operators(blocks.at(index), block)
                                             : check_block(blocks, index, block) * model.hidden);
  }
  if (listed && parameter_bound == 0)
    fields.refuse("blocks", "need a matmul, a convolution or a gather");
  if (const auto problem = range_problem(layers, {1, max_layers})) {
    fields.refuse("blocks", "the number of layers " + *problem);
  }
  if (parameter_bound > max_parameters) {
    fields.refuse("blocks", fmt::format("hold more than {:g} parameters", max_parameters));
  }
  const Checker checkpoint = fields.at("checkpoint");
  check_format(checkpoint, "attention", model.checkpoint.attention);
  check_format(checkpoint, "mlp", model.checkpoint.mlp);
  check_format(checkpoint, "shared_experts", model.checkpoint.shared_experts);
  check_format(checkpoint, "experts", model.checkpoint.experts);
  check_format(checkpoint, "kv_cache", model.checkpoint.kv_cache);
}

void check(const Job& job) {
  check_served("--model", job.model);
  const Checker fields;
  fields.within("isl", job.workload.isl, token_count);
  fields.within("osl", job.workload.osl, token_count);
  fields.within("prefix_hit_rate", job.workload.prefix_hit_rate, {0, 1});
  fields.within("isl_cv", job.workload.isl_cv, {0, 10});
  fields.within("osl_cv", job.workload.osl_cv.value_or(0), {0, 10});
  fields.within("turns", job.workload.turns, {1, 1e6});
  fields.within("turn_isl", job.workload.turn_isl, token_count);
  fields.within("think_time", job.workload.think_time, {0, year.base_units()});
  fields.within("images", job.workload.images, {0, 1 << 16});
  fields.within("image_size", job.workload.image_size.width, {1, 1 << 16});
  fields.within("image_size", job.workload.image_size.height, {1, 1 << 16});
  if (job.workload.images > 0 && !job.model.vision) {
    fields.refuse("images", fmt::format("{} has no vision tower that llmsim reads; allowed: 0",
                                        job.model.name));
  }
  check_format(fields, "weights", job.precision.weights);
  check_format(fields, "dense_weights", job.precision.dense_weights);
  check_format(fields, "expert_weights", job.precision.expert_weights);
  check_format(fields, "kv_cache", job.precision.kv_cache);
  check_speculation(job.speculation);
  if (const std::optional<ApiPrices>& prices = job.api_prices) {
    constexpr Range price{0, 1e6};
    fields.within("input_price", prices->input.in(dollar), price);
    fields.within("output_price", prices->output.in(dollar), price);
    fields.within("cached_price", prices->cached_input.value_or(Money{}).in(dollar), price);
  }
}

void check(const Deployment& deployment) {
  check(deployment.system);
  const Checker fields;
  check_degrees(fields, deployment.layout);
  fields.within("concurrency", deployment.concurrency, user_count);
  fields.within("requests_per_s", deployment.requests_per_s, {1e-6, 1e9});
  fields.within("prefill_chunk", deployment.prefill_chunk, token_count);
  if (const auto& prefill = deployment.prefill) {
    check_degrees(fields.at("prefill"), prefill->layout);
    if (prefill->system) {
      check(*prefill->system);
    }
  }
}

void check(const Search& search) {
  const Checker fields;
  if (search.systems.empty()) {
    fields.refuse("systems", "needs at least one system");
  }
  for (const System& system : search.systems) {
    check(system);
  }
  if (search.prefill_system) {
    check(*search.prefill_system);
  }
  fields.within("gpus", search.gpus, searched_gpus);
  fields.within("max_ttft", search.ttft_limit(), {1e-9, any_finite.high});
  fields.within("min_tok_s_per_user", search.min_tok_s_per_user, {0, any_finite.high});
  check_degrees(fields, search.layout);
  check_degrees(fields.at("prefill"), search.prefill_layout);
  fields.within("concurrency", search.concurrency, user_count);
  fields.within("prefill_chunk", search.prefill_chunk, token_count);
  fields.within("threads", search.threads, {1, 4096});
}

}  // namespace llmsim
