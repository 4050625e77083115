#include "specs/scenario_file.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "specs/keywords.hpp"
#include "specs/lookup.hpp"
#include "specs/settings.hpp"

namespace llmsim {
namespace {

using Keys = std::vector<std::string_view>;

Keys scenario_keys(bool trains) {
  Keys keys{"model", "system", "owner", "gpus", "as_of", "tp", "pp", "ep", "dp"};
  const Keys training{
      "task",      "precision",      "seq_len",         "global_batch",      "tokens",
      "lora_rank", "fp8_attention",  "flash_attention", "sequence_parallel", "routing",
      "mtp",       "framework",      "gpu_mtbf",        "checkpoint_time",   "restart_time",
      "cp",        "virtual_stages", "micro_batch",     "sharding",          "recompute"};
  const Keys serving{"isl",
                     "osl",
                     "prefix_hit_rate",
                     "weights",
                     "dense_weights",
                     "expert_weights",
                     "kv_cache",
                     "math",
                     "engine",
                     "draft_tokens",
                     "acceptance_rate",
                     "accepted_tokens",
                     "draft_model",
                     "max_ttft",
                     "min_tok_s_per_user",
                     "mode",
                     "attention_dp",
                     "redundant_experts",
                     "overlap",
                     "concurrency",
                     "prefill_chunk",
                     "prefill_system",
                     "prefill_tp",
                     "prefill_pp",
                     "prefill_ep",
                     "prefill_attention_dp",
                     "prefill_dp",
                     "prefill_redundant_experts",
                     "prefill_overlap"};
  const Keys& own = trains ? training : serving;
  keys.insert(keys.end(), own.begin(), own.end());
  return keys;
}

/// A path in a file starts from that file's folder.
void anchor(Node& node, const std::filesystem::path& folder) {
  for (Node& item : node.children) anchor(item, folder);
  if (node.kind == Node::Kind::scalar && looks_like_path(node.text))
    node.text = (folder / node.text).string();
}

ScenarioFile merged_scenario(std::vector<Layer> layers, const Settings& settings) {
  constexpr auto references = std::to_array<std::string_view>(
      {"model", "draft_model", "system", "prefill_system", "engine", "framework"});
  ScenarioFile file{.name = layers.back().name};
  file.title = text_at({layers.back().document, ""}, "title").value_or(file.name);
  for (Layer& layer : layers) {
    if (const auto changes = Field(layer.document, "").find("set")) {
      if (changes->node().kind != Node::Kind::map)
        changes->refuse("must map paths to values, as in {gpu.hbm_bandwidth: 9.6 TB/s}");
      for (const Node& change : changes->node().children)
        file.settings.push_back({.path = change.key, .value = (*changes)[change.key].text()});
    }
    layer.document.erase("set");
    layer.document.erase("title");
    for (Node& child : layer.document.children) {
      if (std::ranges::count(references, child.key) > 0) anchor(child, layer.folder);
    }
    overlay(file.keywords, layer.document);
  }
  for (const Setting& setting : settings) {
    if (setting.path.starts_with("scenario.")) {
      apply_setting(file.keywords, setting);
    } else {
      file.settings.push_back(setting);
    }
  }
  file.options().expect_keys(scenario_keys(file.trains()));
  return file;
}

}  // namespace

ScenarioFile load_scenario_file(const std::string& name_or_path, const Settings& settings) {
  return merged_scenario(load_layers(Shelf::scenarios, name_or_path), settings);
}

ScenarioFile load_scenario_file(const Field& reference, const std::filesystem::path& folder,
                                const Settings& settings) {
  return merged_scenario(load_layers(Shelf::scenarios, reference, folder), settings);
}

}  // namespace llmsim
