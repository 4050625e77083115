#include "options/options.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/names.hpp"
#include "base/text.hpp"
#include "huggingface/unread.hpp"
#include "llmsim/error.hpp"
#include "llmsim/hardware.hpp"
#include "llmsim/model.hpp"
#include "yaml/keywords.hpp"
#include "yaml/writer.hpp"

namespace llmsim {
namespace {

constexpr auto prefill_pool_keys = std::to_array<std::string_view>(
    {"prefill_system", "prefill_tp", "prefill_pp", "prefill_ep", "prefill_attention_dp",
     "prefill_dp", "prefill_redundant_experts", "prefill_overlap"});

std::optional<Format> number_format(const Field& options, std::string_view key) {
  return if_given(options, key, [](const Field& field) {
    const std::string name = field.text();
    try {
      return parse_format(name);
    } catch (const InputError& error) {
      field.refuse(error.what());
    }
  });
}

Speculation read_speculation(const Field& options, Settings settings) {
  std::erase_if(settings, [](const Setting& each) { return each.path != ignore_keys_path; });
  return {.draft_tokens = count_at(options, "draft_tokens", 0).value_or(0),
          .acceptance_rate = share_at(options, "acceptance_rate"),
          .accepted_tokens = number_at(options, "accepted_tokens", {1, largest_count}),
          .draft_model = if_given(options, "draft_model", [&](const Field& field) {
            return load_model(field.text(), settings);
          })};
}

std::optional<ApiPrices> read_api_prices(const Field& options) {
  if (!options.find("input_price") && !options.find("output_price") &&
      !options.find("cached_price"))
    return std::nullopt;
  for (const char* key : {"input_price", "output_price"}) {
    if (!options.find(key)) options.refuse("API prices need both --input-price and --output-price");
  }
  const auto price = [](const Field& field) { return field.number({0, 1e6}) * dollar; };
  return ApiPrices{.input = price(options["input_price"]),
                   .output = price(options["output_price"]),
                   .cached_input = if_given(options, "cached_price", price)};
}

LayoutPins read_pins(const Field& options, const std::string& prefix) {
  return {.tp = count_at(options, prefix + "tp"),
          .pp = count_at(options, prefix + "pp"),
          .ep = count_at(options, prefix + "ep"),
          .attention_dp = count_at(options, prefix + "attention_dp"),
          .dp = count_at(options, prefix + "dp"),
          .redundant_experts = count_at(options, prefix + "redundant_experts", 0).value_or(0),
          .overlap = if_given(options, prefix + "overlap",
                              [](const Field& field) { return field.flag(); })};
}

Layout pinned_or(const LayoutPins& pins, const Layout& fallback) {
  return {.tp = pins.tp.value_or(fallback.tp),
          .pp = pins.pp.value_or(fallback.pp),
          .ep = pins.ep.value_or(fallback.ep),
          .attention_dp = pins.attention_dp.value_or(fallback.attention_dp),
          .dp = pins.dp.value_or(1),
          .redundant_experts = pins.redundant_experts,
          .overlap = pins.overlap.value_or(false)};
}

std::optional<System> read_prefill_system(const Field& options, const Settings& settings) {
  return if_given(options, "prefill_system",
                  [&](const Field& field) { return read_system(field, options, settings); });
}

/// Whether any keyword describes a prefill pool. Refuses one that `mode` rules out.
bool has_prefill_pool(const Field& options, std::optional<Mode> mode) {
  for (const std::string_view key : prefill_pool_keys) {
    if (const std::optional<Field> field = options.find(key)) {
      if (mode == Mode::aggregated) {
        field->refuse("the aggregated mode has no prefill pool; leave this out or change the mode");
      }
      return true;
    }
  }
  return false;
}

std::optional<Mode> read_search_mode(const Field& options) {
  constexpr std::array<std::string_view, 3> names{mode_names[0], mode_names[1], "both"};
  const auto index =
      if_given(options, "mode", [&](const Field& field) { return field.choice(names); });
  if (!index || *index == mode_names.size()) {
    return std::nullopt;
  }
  return static_cast<Mode>(*index);
}

}  // namespace

System read_system(const Field& name, const Field& options, Settings settings) {
  if (const auto owner = text_at(options, "owner"))
    settings.insert(settings.begin(), {"costs.owner", yaml_string(*owner)});
  return load_system(name.text(), settings);
}

std::vector<System> read_systems(const Field& options, const Settings& settings) {
  const Field field = options["system"];
  const bool several = field.node().kind == YamlNode::Kind::list;
  std::vector<System> systems;
  for (const Field& item : several ? field.items() : std::vector{field}) {
    System system = read_system(item, options, settings);
    if (std::ranges::find(systems, system.name, &System::name) != systems.end()) {
      field.refuse("two systems are named " + in_quotes(system.name) +
                   "; leave one out, or give its file another name");
    }
    systems.push_back(std::move(system));
  }
  if (systems.empty()) {
    field.refuse("name at least one system");
  }
  return systems;
}

Per per_at(const Field& options) {
  if (folded(text_at(options, "per").value_or("")) == "watt") return Per::megawatt;
  return choice_at<Per>(options, "per", per_names).value_or(Per::gpu);
}

PrecisionChoice read_precision_choice(const Field& options) {
  return {.weights = number_format(options, "weights"),
          .dense_weights = number_format(options, "dense_weights"),
          .expert_weights = number_format(options, "expert_weights"),
          .kv_cache = number_format(options, "kv_cache"),
          .math = if_given(options, "math", [](const Field& field) {
            return static_cast<Arithmetic>(field.choice(arithmetic_names));
          })};
}

Job read_job(const Field& options, const Settings& settings) {
  return {.model = load_model(options["model"].text(), settings),
          .workload = {.isl = options["isl"].integer(1, largest_count),
                       .osl = options["osl"].integer(1, largest_count),
                       .prefix_hit_rate = share_at(options, "prefix_hit_rate").value_or(0)},
          .precision = read_precision_choice(options),
          .engine = {.name = text_at(options, "engine"),
                     .as_of = text_at(options, "as_of"),
                     .settings = settings},
          .speculation = read_speculation(options, settings),
          .api_prices = read_api_prices(options)};
}

Deployment read_deployment(const Field& options, const Settings& settings) {
  return read_deployment(options, read_system(options["system"], options, settings), settings);
}

Deployment read_deployment(const Field& options, System system, const Settings& settings) {
  Deployment deployment{.system = std::move(system),
                        .layout = pinned_or(read_pins(options, ""), Layout{}),
                        .concurrency = count_at(options, "concurrency").value_or(1),
                        .prefill_chunk = count_at(options, "prefill_chunk"),
                        .prefill = std::nullopt,
                        .requests_per_s = number_at(options, "requests_per_s", any_finite)};
  const std::optional<Mode> mode = if_given(options, "mode", [](const Field& field) {
    return static_cast<Mode>(field.choice(mode_names));
  });
  if (has_prefill_pool(options, mode) || mode == Mode::disaggregated) {
    const LayoutPins pins = read_pins(options, "prefill_");
    const bool own_shape = pins.tp || pins.pp || pins.ep || pins.attention_dp;
    deployment.prefill =
        PrefillPool{.layout = pinned_or(pins, own_shape ? Layout{} : deployment.layout),
                    .system = read_prefill_system(options, settings)};
  }
  return deployment;
}

std::optional<Time> read_max_ttft(const Field& options) {
  const std::optional<Field> field = options.find("max_ttft");
  if (!field) return std::nullopt;
  constexpr auto unlimited = std::to_array<std::string_view>({"none", "inf", ".inf", "infinity"});
  if (std::ranges::count(unlimited, lower_case(trimmed(field->text()))) > 0) return no_max_ttft;
  try {
    return field->quantity<Time>({microsecond.base_units(), year.base_units()});
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + "; or none, for no limit");
  }
}

Search read_search(const Field& options, const Settings& settings) {
  Search search;
  search.systems = read_systems(options, settings);
  search.gpus = count_at(options, "gpus").value_or(search.gpus);
  search.max_ttft = read_max_ttft(options);
  search.min_tok_s_per_user = number_at(options, "min_tok_s_per_user", {0, largest_count});
  search.mode = read_search_mode(options);
  search.layout = read_pins(options, "");
  if (has_prefill_pool(options, search.mode)) {
    search.prefill_layout = read_pins(options, "prefill_");
    search.prefill_system = read_prefill_system(options, settings);
  }
  search.concurrency = count_at(options, "concurrency");
  search.prefill_chunk = count_at(options, "prefill_chunk");
  search.threads = count_at(options, "threads");
  return search;
}

ServingScenario read_serving_scenario(const Field& options, const Settings& settings) {
  return {read_job(options, settings), read_search(options, settings)};
}

}  // namespace llmsim
