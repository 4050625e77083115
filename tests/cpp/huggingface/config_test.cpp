#include <string>
#include <variant>
#include <vector>

#include "catch.hpp"
#include "hf_fixtures.hpp"

using namespace llmsim;
using namespace llmsim::test;

namespace {

/// Each block as its count, a letter for its mixer and one for its feed-forward part.
std::string outline(const Model& model) {
  std::string text;
  for (const Block& block : model.blocks) {
    const auto* attention = std::get_if<Attention>(&block.mixer);
    text += (text.empty() ? "" : " ") + std::to_string(block.count);
    text +=
        attention != nullptr && attention->window ? 'W' : std::string("-ALR")[block.mixer.index()];
    text += std::string("-me")[block.feed_forward.index()];
    if (block.leading) text += '^';
  }
  return text;
}

const Attention& first_attention(const Model& model) {
  return std::get<Attention>(model.blocks.front().mixer);
}

}  // namespace

TEST_CASE("recurrent layers of a hybrid hold a fixed state and no KV") {
  const Model model = from_keys(R"("text_config": {"model_type": "qwen3_5_text",
      "num_hidden_layers": 64, "hidden_size": 5120, "intermediate_size": 17408, "vocab_size": 1000,
      "num_attention_heads": 24, "num_key_value_heads": 4, "linear_num_value_heads": 48,
      "linear_num_key_heads": 16, "linear_key_head_dim": 128, "linear_value_head_dim": 128})");
  CHECK(outline(model) == "48Rm 16Am");
  // 16 GiB of KV, an FP32 state, and three past inputs of each convolution in BF16.
  const double state = 37'748'736.0 * 4 + 48.0 * 3 * (48 + 2 * 16) * 128 * 2;
  CHECK(summarize(model, {}, 262'144).kv_per_sequence.in(byte) == 16.0 * (1 << 30) + state);
}

TEST_CASE("a nested language model gets its family's defaults") {
  const Model scout = from_keys(R"("model_type": "llama4", "vision_config": {"hidden_size": 8},
      "text_config": {"model_type": "llama4_text", "num_hidden_layers": 48, "hidden_size": 5120,
      "num_attention_heads": 40, "num_key_value_heads": 8, "intermediate_size": 8192,
      "num_local_experts": 16, "num_experts_per_tok": 1, "no_rope_layers": []})");
  CHECK(summarize(scout).total_params == 107'769'861'120);
  CHECK(outline(scout) == "36We 12Ae");
  CHECK(first_attention(scout).chunked);

  const Model gemma = from_keys(R"("model_type": "gemma3", "text_config": {"head_dim": 128,
      "num_hidden_layers": 62, "hidden_size": 5376, "intermediate_size": 21504,
      "num_attention_heads": 32, "num_key_value_heads": 16, "sliding_window": 1024})");
  CHECK(summarize(gemma).total_params == 27'009'346'304);
  CHECK(outline(gemma) == "52Wm 10Am");
  CHECK_THAT(warnings_of(scout) + warnings_of(gemma), Catch::Matchers::Equals(""));
}

TEST_CASE("older spellings of the keys are read") {
  const Model gpt2 = from_keys(R"("model_type": "gpt2", "n_embd": 768, "n_head": 12, "n_layer": 12,
      "n_inner": null, "vocab_size": 50257)");
  // By hand: tables of 50,257 and 1,024 rows, 12 x (12 x 768^2 + 13 x 768), and the last norm.
  CHECK(summarize(gpt2).total_params == 124'439'808);

  const Model dbrx = from_keys(R"("model_type": "dbrx", "d_model": 64, "n_heads": 4, "n_layers": 2,
      "vocab_size": 100, "attn_config": {"kv_n_heads": 2},
      "ffn_config": {"ffn_hidden_size": 32, "moe_num_experts": 8, "moe_top_k": 2})");
  CHECK(dbrx.blocks == std::vector<Block>{{2, Attention{4, 2, 16}, Experts{8, 2, 32}}});

  const auto kv_heads = [](const std::string& type, const std::string& more) {
    const Model model = tiny(type, more);
    return first_attention(model).kv_heads;
  };
  CHECK(kv_heads("falcon", R"(, "num_kv_heads": 4)") == 1);
  CHECK(kv_heads("falcon", R"(, "num_kv_heads": 2, "new_decoder_architecture": true)") == 2);
  CHECK(kv_heads("chatglm", R"(, "multi_query_attention": true, "multi_query_group_num": 2)") == 2);
}

TEST_CASE("experts go where the config's rule puts them") {
  const auto placed = [](const std::string& rule) {
    return outline(tiny("llama", R"(, "num_experts": 8, "num_experts_per_tok": 2, )" + rule));
  };
  CHECK(placed(R"("first_k_dense_replace": 2)") == "2Am^ 4Ae");
  CHECK(placed(R"("decoder_sparse_step": 3)") == "4Am 2Ae");
  CHECK(placed(R"("moe_layer_freq": 3)") == "2Ae 4Am");
  CHECK(placed(R"("moe_layer_freq": [0, 1, 1, 1, 1, 1])") == "1Am^ 5Ae");
  CHECK(placed(R"("mlp_only_layers": [5])") == "5Ae 1Am");
  CHECK(placed(R"("moe_layer_start_index": 1, "moe_layer_end_index": 4)") == "2Am 4Ae");
}

TEST_CASE("a window applies only where it is switched on") {
  CHECK(outline(tiny("mistral")) == "6Wm");
  CHECK(outline(tiny("mistral", R"(, "sliding_window": null)")) == "6Am");
  CHECK(outline(tiny("qwen2", R"(, "sliding_window": 9, "max_window_layers": 2)")) == "6Am");
  CHECK(outline(tiny("qwen2", R"(, "sliding_window": 9, "max_window_layers": 2,
      "use_sliding_window": true)")) == "2Am 4Wm");
  CHECK(outline(tiny("exaone4", R"(, "sliding_window_pattern": "LLG")")) == "4Wm 2Am");
}

TEST_CASE("a Mamba hybrid has one part in each layer") {
  const Model model = tiny("nemotron_h", R"(, "hybrid_override_pattern": "M-M*ME", "n_groups": 2,
      "mamba_num_heads": 8, "ssm_state_size": 4, "n_routed_experts": 4, "num_experts_per_tok": 2)");
  CHECK(outline(model) == "3R- 1-m 1A- 1-e");
  CHECK(model.blocks[0].mixer == Mixer{Recurrent{Recurrence::mamba2, 8, 16, 2, 4}});
  CHECK(model.blocks[1].feed_forward == FeedForward{Mlp{.width = 128, .gated = false}});
}

TEST_CASE("what is not understood is named") {
  CHECK(tiny("llama", R"(, "rope_theta": Infinity, "novel": null)").warnings.empty());
  CHECK_THAT(
      refusal([] { return tiny("llama", R"(, "kv_share": 2, "add_cross_attention": true)"); }),
      ContainsSubstring("'add_cross_attention', 'kv_share'"));
  CHECK_THAT(refusal([] { return tiny("opt", R"(, "word_embed_proj_dim": 32)"); }),
             ContainsSubstring("word_embed_proj_dim"));
  const Model novel = tiny("novel", R"(, "hidden_act": "gelu")");
  CHECK_THAT(warnings_of(novel), ContainsSubstring("'novel' is not known"));
  CHECK_THAT(warnings_of(novel), ContainsSubstring("ungated feed-forward layers, untied"));
}

TEST_CASE("a config that cannot be used is refused by its own key") {
  const auto fault = [](const std::string& type, const std::string& more = "") {
    return refusal([&] { return tiny(type, more); });
  };
  CHECK_THAT(fault("roberta"), ContainsSubstring("model_type: 'roberta' is an encoder"));
  CHECK_THAT(fault("novel", R"(, "is_encoder_decoder": true)"),
             ContainsSubstring("encoder-decoder"));
  CHECK_THAT(fault("jamba"), ContainsSubstring("not modelled"));
  CHECK_THAT(fault("llama", R"(, "num_key_value_heads": 3)"),
             ContainsSubstring("config.json:2: num_key_value_heads: must divide the 4 heads"));
  CHECK_THAT(fault("llama", R"(, "num_experts": 4, "moe_k": 5)"), ContainsSubstring("moe_k: "));
  CHECK_THAT(fault("llama", R"(, "layer_types": ["conv"])"), ContainsSubstring("'conv' layers"));
  CHECK_THAT(fault("llama", R"(, "layer_types": ["mamba", "moe"])"),
             ContainsSubstring("describes 2 layers, but the model has 6"));
  CHECK_THAT(fault("llama", R"(, "rope_scaling": {"factor": )"),
             ContainsSubstring("not valid JSON"));
  CHECK_THAT(refusal([] { return from_keys(R"("name": "app", "version": "1.0.2")"); }),
             ContainsSubstring("is not a model's config.json"));
  CHECK_THAT(refusal([] { return from_keys(R"("hidden_size": 8, "vocab_size": 8)"); }),
             ContainsSubstring("has no layer count; add num_hidden_layers"));
}

TEST_CASE("settings and extends apply to a config") {
  const Scratch scratch;
  const std::string config = scratch.write("small.json", R"({"model_type": "gpt2", "n_embd": 8,
      "n_head": 2, "n_layer": 3, "vocab_size": 10})");
  CHECK(load_model(config).name == "small");
  CHECK(load_model(config, {{"model.blocks.0.count", "5"}}).blocks[0].count == 5);
  const Model wider =
      load_model(scratch.write("w.yaml", "{version: 1, extends: small.json, vocab: 20}"));
  CHECK(wider.vocab == 20);
  CHECK(wider.blocks == load_model(config).blocks);
  CHECK_THAT(refusal([&] { return load_model(scratch.folder().string()); }),
             ContainsSubstring("without a config.json"));
}
