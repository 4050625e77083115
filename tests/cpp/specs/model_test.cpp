#include <string>
#include <variant>

#include "catch.hpp"
#include "llmsim/model.hpp"
#include "specs/model_file.hpp"
#include "specs_scratch.hpp"

using namespace llmsim;
using test::refusal;

namespace {

Model with_blocks(const std::string& blocks) {
  return read_model(parse_document("name: m\nhidden: 64\nvocab: 1k\nblocks:\n" + blocks, "m.yaml"));
}

/// The formats of attention, the MLP and the experts when `weights` is asked for.
std::string recipe(const Model& model, const std::string& weights) {
  const Precision p = resolve_precision(model, {.weights = parse_format(weights)});
  return to_string(p.attention) + " " + to_string(p.mlp) + " " + to_string(p.experts);
}

}  // namespace

TEST_CASE("every model in the catalogue loads and names its source") {
  REQUIRE(model_names().size() >= 25);
  for (const std::string& name : model_names()) {
    const Model model = load_model(name);
    CHECK(model.name == name);
    CHECK_FALSE(model.source.empty());
  }
  CHECK_FALSE(load_model("gpt-moe-1.8t").assumption.empty());
  CHECK(load_model("Llama-3.1-70B").name == "llama-3.1-70b");
  CHECK(load_model("deepseek r1").blocks == load_model("deepseek-v3").blocks);
  CHECK_THAT(refusal([] { return load_model("lama-3.3-70b"); }),
             ContainsSubstring("did you mean llama-3.3-70b?"));
  CHECK_THAT(refusal([] { return load_model("mixtral"); }),
             ContainsSubstring("mixtral-8x22b or mixtral-8x7b"));
}

TEST_CASE("a model file holds every kind of block") {
  const Model model = with_blocks(R"(
  - count: 2
    leading: true
    parallel: true
    norm_vectors: 1
    attention: {heads: 8, kv_heads: 2, head_dim: 16, window: 8k, chunked: true, output_gate: true,
                sinks: true, bias: qkv, qk_norm: layer}
    mlp: {width: 256, gated: false, bias: true}
  - count: 3
    latent_attention: {heads: 4, kv_rank: 32, nope_dim: 16, rope_dim: 8, v_dim: 24,
                       indexer: {heads: 2, head_dim: 12, top_k: 100}}
    experts: {count: 8, top_k: 2, width: 32, shared_width: 48, shared_gate: true}
  - count: 4
    recurrent: {rule: mamba2, heads: 8, head_dim: 16, key_heads: 2, state_dim: 32, conv_kernel: 3}
)");
  const std::vector<Block> expected{
      {2, Attention{8, 2, 16, 8192, true, true, true, AttentionBias::qkv, QkNorm::layer},
       Mlp{256, false, true}, true, true, 1},
      {3, LatentAttention{4, {}, 32, 16, 8, 24, Indexer{2, 12, 100}},
       Experts{8, 2, 32, true, false, 48, true}},
      {4, Recurrent{Recurrence::mamba2, 8, 16, 2, 32, 3}, {}}};
  CHECK(model.blocks == expected);
}

TEST_CASE("an impossible block is refused with its line") {
  const auto error = [](const std::string& block) {
    return refusal([&] { return with_blocks("  - count: 1\n" + block); });
  };
  CHECK(error("    attention: {heads: 8, kv_heads: 3, head_dim: 8}") ==
        "m.yaml:6: model.blocks.0.attention.kv_heads: must divide the 8 heads, and 3 does not");
  CHECK(error("    experts: {count: 4, top_k: 5, width: 8}") ==
        "m.yaml:6: model.blocks.0.experts.top_k: must be from 1 to 4, not 5");
  CHECK_THAT(error(""), ContainsSubstring("m.yaml:5: model.blocks.0: needs attention"));
  CHECK_THAT(error("    mlp: {width: 8}\n    experts: {}"), ContainsSubstring("already has mlp"));
  CHECK_THAT(error("    mlp: {width: 8}\n    parallel: true"), ContainsSubstring("needs both"));
  CHECK_THAT(refusal([] { return with_blocks("  []"); }), ContainsSubstring("number of layers"));
}

TEST_CASE("settings reach blocks by index or all at once") {
  const Model model = load_model("deepseek-r1", {{"model.blocks.*.latent_attention.heads", "64"},
                                                 {"model.blocks.*.experts.top_k", "4"},
                                                 {"model.blocks.0.count", "1"},
                                                 {"model.checkpoint.kv_cache", "fp8"}});
  CHECK(model.blocks.at(0).count == 1);
  CHECK(model.blocks.at(1).count == 58);
  CHECK(std::get<LatentAttention>(model.blocks[0].mixer).heads == 64);
  CHECK(std::get<LatentAttention>(model.blocks[1].mixer).heads == 64);
  CHECK(std::get<Experts>(model.blocks[1].feed_forward).top_k == 4);
  CHECK(resolve_precision(model, {}).kv_cache.encoding == Encoding::fp8);

  const auto error = [](const std::string& path) {
    return refusal([&] { return load_model("llama-2-7b", {{path, "4"}}); });
  };
  CHECK_THAT(error("model.blocks.1.count"), ContainsSubstring("an index below 1"));
  CHECK_THAT(error("model.blocks.*.experts.top_k"), ContainsSubstring("no item of blocks"));
  CHECK(error("model.hiden") == "--set model.hiden: unknown key; did you mean hidden?");
  CHECK_THAT(error("model.checkpoint.mlp"), ContainsSubstring("unknown format '4'"));
}

TEST_CASE("a format's size counts its scales") {
  const std::pair<std::string, double> bits[] = {
      {"bf16", 16},      {"fp8", 8},      {"fp8-block", 8.001953125},
      {"mxfp8", 8.25},   {"int8", 8},     {"fp6", 6.25},
      {"nvfp4", 4.5},    {"mxfp4", 4.25}, {"int4", 4.125},
      {"int4-g32", 4.5}, {"int3-g0", 3},  {"int2", 2.125}};
  for (const auto& [name, expected] : bits) {
    CHECK(8 * value_size(parse_format(name)).in(byte) == expected);
    CHECK(to_string(parse_format(name)) == name);
  }
  CHECK(parse_format("FP16").encoding == Encoding::bf16);
  CHECK(parse_format(" FP4 ").encoding == Encoding::nvfp4);
  for (const std::string bad : {"", "fp7", "fp8-g32", "int4-g", "int4-g-1", "int4-g3x"}) {
    CHECK_THAT(refusal([&] { return parse_format(bad); }), ContainsSubstring("unknown format"));
  }
}

TEST_CASE("weights follow the recipe of such checkpoints") {
  CHECK(recipe(load_model("llama-3.3-70b"), "fp4") == "nvfp4 nvfp4 nvfp4");
  CHECK(recipe(load_model("mixtral-8x7b"), "fp8") == "fp8 fp8 fp8");
  CHECK(recipe(load_model("qwen3-32b"), "fp8") == "fp8-block fp8-block fp8-block");
  CHECK(recipe(load_model("deepseek-r1"), "fp8") == "fp8-block fp8-block fp8-block");
  CHECK(recipe(load_model("deepseek-r1"), "fp4") == "bf16 nvfp4 nvfp4");
  CHECK(recipe(load_model("deepseek-r1"), "bf16") == "bf16 bf16 bf16");
  CHECK(recipe(load_model("gpt-oss-120b"), "mxfp4") == "bf16 bf16 mxfp4");
  CHECK(recipe(load_model("gpt-moe-1.8t"), "fp4") == "nvfp4 nvfp4 nvfp4");

  const Model grouped = load_model("dbrx", {{"model.checkpoint.experts", "int4-g32"}});
  CHECK(recipe(grouped, "int4") == "bf16 bf16 int4-g32");
  CHECK(recipe(grouped, "int4-g64") == "bf16 int4-g64 int4-g64");
}

TEST_CASE("the narrower choices win over weights") {
  const Model model = load_model("deepseek-r1");
  CHECK(resolve_precision(model, {}) == model.checkpoint);
  const Precision precision = resolve_precision(model, {.weights = parse_format("fp4"),
                                                        .dense_weights = parse_format("fp8"),
                                                        .kv_cache = parse_format("fp8"),
                                                        .math = Arithmetic::fp8});
  CHECK(precision.attention.encoding == Encoding::fp8_block);
  CHECK(precision.shared_experts.encoding == Encoding::fp8_block);
  CHECK(precision.experts.encoding == Encoding::nvfp4);
  CHECK(precision.kv_cache.encoding == Encoding::fp8);
  CHECK(precision.math == Arithmetic::fp8);
}
