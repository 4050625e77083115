#include "huggingface/towers.hpp"

#include <cmath>
#include <optional>
#include <string>

namespace llmsim {
namespace {

const Aliases tower_keys = {"vision_config", "vision_tower_config", "vit_config",
                            "visual",        "audio_config",        "sound_config"};

std::optional<double> tower_size(const Field& tower, const std::string& outer_type, int hidden) {
  const auto type = tower.find("model_type");
  const YamlNode& own = tower_defaults(type ? type->text() : "");
  const Family family{.defaults = own.children.empty() ? tower_defaults(outer_type) : own};
  ConfigKeys keys(tower, family);
  const auto size = [&](Aliases spellings) -> std::optional<double> {
    const auto field = keys.find(spellings);
    if (!field) return std::nullopt;
    const std::vector<YamlNode>& items = field->node().children;
    return (items.empty() ? *field : field->items().front()).integer(0, max_config_width);
  };
  // Qwen2-VL's `hidden_size` is that of its output.
  std::optional<double> width = size({"embed_dim"});
  if (!width) width = size({"vt_hidden_size", "hidden_size", "d_model", "width"});
  const auto depth = size({"num_hidden_layers", "vt_num_hidden_layers", "depth", "layers",
                           "num_layers", "num_blocks", "encoder_layers", "conf_num_hidden_layers"});
  if (!width || !depth) return std::nullopt;

  const auto ratio = keys.find({"mlp_ratio"});
  const double inner = size({"intermediate_size", "vt_intermediate_size", "encoder_ffn_dim"})
                           .value_or((ratio ? ratio->number({0, 64}) : 4) * *width);
  const double matrices = keys.flag({"gated"}, keys.word({"hidden_act"}) == "silu") ? 3 : 2;
  const double patch = size({"patch_size", "spatial_patch_size"}).value_or(0);
  const double patches = 3 * size({"temporal_patch_size"}).value_or(1) * patch * patch * *width;
  const double merge = size({"spatial_merge_size", "merge_kernel_size"}).value_or(1);
  const double merged = merge * merge * *width;
  const double projector = merged * (hidden + (merge > 1 ? merged : 0));
  return *depth * *width * (4 * *width + matrices * inner) + patches + projector;
}

}  // namespace

std::int64_t read_towers(ConfigKeys& keys, const std::vector<Field>& maps, int hidden) {
  double parameters = 0;
  for (const Field& map : maps) {
    const auto type = map.find("model_type");
    for (const std::string_view key : tower_keys) {
      const auto tower = map.find(key);
      if (!tower || tower->node().children.empty()) continue;
      const auto size = tower_size(*tower, type ? type->text() : "", hidden);
      if (!size) keys.reject(key, "");
      parameters += size.value_or(0);
    }
  }
  keys.skip(tower_keys);
  return std::llround(std::min(parameters, 1e15));
}

}  // namespace llmsim
