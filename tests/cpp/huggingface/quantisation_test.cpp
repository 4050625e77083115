#include <string>

#include "catch.hpp"
#include "hf_fixtures.hpp"

using namespace llmsim;
using namespace llmsim::test;

namespace {

/// A model with all four parts.
Model quantised(const std::string& keys) {
  return tiny("llama", R"(, "n_routed_experts": 8, "num_experts_per_tok": 2, "n_shared_experts": 1,
      "first_k_dense_replace": 1, "quantization_config": {)" +
                           keys + "}");
}

Model fp8_without(const std::string& patterns) {
  return quantised(R"("quant_method": "fp8", "ignored_layers": [)" + patterns + "]");
}

/// Of attention, the MLP, shared experts, routed experts and the cache, then any warnings.
std::string formats(const Model& model) {
  const Precision& has = model.checkpoint;
  std::string text = to_string(has.attention);
  for (const Format format : {has.mlp, has.shared_experts, has.experts, has.kv_cache}) {
    text += " " + to_string(format);
  }
  return text + warnings_of(model);
}

}  // namespace

TEST_CASE("a group for all linear layers heeds its ignore list") {
  const Model model = from_keys(R"("text_config": {"model_type": "kimi_k2", "hidden_size": 7168,
      "num_hidden_layers": 61, "vocab_size": 163840, "num_attention_heads": 64, "v_head_dim": 128,
      "q_lora_rank": 1536, "kv_lora_rank": 512, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64,
      "first_k_dense_replace": 1, "intermediate_size": 18432, "moe_intermediate_size": 2048,
      "n_routed_experts": 384, "num_experts_per_tok": 8, "n_shared_experts": 1,
      "quantization_config": {"quant_method": "compressed-tensors",
        "ignore": ["re:.*self_attn", "re:.*shared_experts", "re:.*mlp\\.(gate|up|down)_proj"],
        "config_groups": {"all": {"targets": ["Linear"],
                                  "weights": {"type": "int", "num_bits": 4,
                                              "group_size": 32}}}}})");
  CHECK(formats(model) == "bf16 bf16 bf16 int4-g32 bf16");
  CHECK(summarize(model).weights.in(byte) == 1'014'686'023'680 * 4.5 / 8 + 11'722'185'728 * 2.0);
}

TEST_CASE("NVFP4 is read from hf_quant_config.json, with its scales") {
  const Model model =
      from_keys(R"("model_type": "qwen3_moe", "hidden_size": 4096, "head_dim": 128,
      "num_hidden_layers": 94, "vocab_size": 151936, "num_attention_heads": 64, "num_experts": 128,
      "num_key_value_heads": 4, "num_experts_per_tok": 8, "moe_intermediate_size": 1536)",
                R"("quantization": {"quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8",
      "exclude_modules": ["lm_head", "model.layers.0.mlp.gate"]})");
  CHECK(formats(model) == "nvfp4 nvfp4 nvfp4 nvfp4 fp8");
  CHECK(summarize(model).weights.in(byte) == 233'798'893'568 * 9.0 / 16 + 1'294'740'992 * 2.0);
}

TEST_CASE("each tool's way of stating a format is read") {
  CHECK(formats(quantised(R"("quant_method": "fp8", "weight_block_size": [128, 128])")) ==
        "fp8-block fp8-block fp8-block fp8-block bf16");
  CHECK(formats(quantised(R"("quant_method": "mxfp4")")) == "bf16 bf16 bf16 mxfp4 bf16");
  CHECK(formats(quantised(R"("quant_method": "gptq", "bits": 3, "group_size": -1,
      "dynamic": {"-:.*attn.*": {}, "+:.*shared.*": {"bits": 8}})")) ==
        "bf16 int3-g0 int8 int3-g0 bf16");
  CHECK(formats(quantised(R"("quant_method": "bitsandbytes", "load_in_4bit": true,
      "llm_int8_skip_modules": ["mlp"])")) == "int4-g32 bf16 bf16 bf16 bf16");
  CHECK(formats(quantised(R"("quant_method": "quark", "exclude": ["*shared_experts*"],
      "global_quant_config": {"weight": {"dtype": "fp4", "group_size": 32}},
      "layer_quant_config": {"*self_attn*": {"weight": {"dtype": "fp8_e4m3"}}})")) ==
        "fp8 mxfp4 bf16 mxfp4 bf16");
  CHECK(formats(quantised(R"("quant_algo": "MIXED_PRECISION", "quantized_layers":
      {"self_attn": {"quant_algo": "FP8"}, "experts": {"quant_algo": "NVFP4"}})")) ==
        "fp8 bf16 bf16 nvfp4 bf16");
}

TEST_CASE("weights that are quantised alone compute in 16 bits, until they are replaced") {
  const Model model = quantised(R"("quant_method": "compressed-tensors",
      "config_groups": {"all": {"weights": {"type": "float", "num_bits": 8}}})");
  CHECK(resolve_precision(model, {}).math == Arithmetic::bf16);
  CHECK_FALSE(resolve_precision(model, {.weights = parse_format("nvfp4")}).math);
}

TEST_CASE("an ignore list names whole parts of a module's name") {
  CHECK(formats(fp8_without(R"("gate", "vision.layers.0.mlp")")) == "fp8 fp8 fp8 fp8 bf16");
  CHECK(formats(fp8_without(R"("model.layers.0.mlp")")) == "fp8 bf16 fp8 fp8 bf16");
  CHECK(formats(fp8_without(R"("model.layers.*.self_attn")")) == "bf16 fp8 fp8 fp8 bf16");
  CHECK(formats(fp8_without(R"*("re:^(?!.*\\.experts\\.\\d{1,3}).*$")*")) ==
        "bf16 bf16 bf16 fp8 bf16");
}

TEST_CASE("a part whose matrices differ has the bytes of each") {
  // Six layers of one 64 x 64 matrix, which takes a byte more for each value.
  const Bytes more =
      summarize(fp8_without(R"("o_proj")")).weights - summarize(fp8_without("")).weights;
  CHECK(more.in(byte) == 6 * 64 * 64);
}

TEST_CASE("a method or a key that is not understood is refused") {
  CHECK_THAT(refusal([] { return quantised(R"("quant_method": "aqlm")"); }),
             ContainsSubstring("'quant_method' with 'aqlm'"));
  CHECK_THAT(
      refusal([] { return quantised(R"("quant_method": "awq", "bits": 4, "lm_head": true)"); }),
      ContainsSubstring("'lm_head'"));
}

TEST_CASE("a pattern that would backtrack for ever is matched or refused") {
  CHECK(formats(fp8_without(R"("re:((.*)*)*!", "*?*?*?*?*?*?*?*?*?*?*?*?*?*!")")) ==
        "fp8 fp8 fp8 fp8 bf16");
  for (const std::string pattern : {"re:(", "re:((){9999}){9999}", R"(re:(.*)\\1[)"}) {
    CHECK_THAT(refusal([&] { return fp8_without('"' + pattern + '"'); }),
               ContainsSubstring("quantization_config.ignored_layers.0: "));
  }
}
