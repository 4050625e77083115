#include <algorithm>
#include <vector>

#include "llmsim/hardware.hpp"
#include "specs/checks.hpp"
#include "specs/costs_file.hpp"
#include "specs/fields.hpp"
#include "specs/keywords.hpp"
#include "specs/lookup.hpp"
#include "specs/names.hpp"
#include "specs/references.hpp"
#include "specs/settings.hpp"
#include "specs/text.hpp"

// The readers here settle each value's type and unit; check(System) holds the ranges.

namespace llmsim {
namespace {

/// `sources` is for people, and only has to be notes by field.
void expect_sources(const Field& owner) {
  if (const auto sources = owner.find("sources")) {
    for (const Node& note : sources->node().children) {
      static_cast<void>((*sources)[note.key].text());
    }
  }
}

Gpu read_gpu(const Field& field, const std::string& system_name) {
  field.expect_keys({"name", "architecture", "peak", "hbm_capacity", "hbm_bandwidth", "sms", "tdp",
                     "die_area_mm2", "sources"});
  expect_sources(field);
  Gpu gpu;
  gpu.name = field.find("name") ? field["name"].text() : system_name;
  gpu.architecture = static_cast<Architecture>(field["architecture"].choice(architecture_names));
  const Field peak = field["peak"];
  peak.expect_keys({arithmetic_names.begin(), arithmetic_names.end()});
  for (std::size_t i = 0; i < arithmetic_names.size(); ++i) {
    if (const auto rate = peak.find(arithmetic_names.at(i))) {
      gpu.peak[static_cast<Arithmetic>(i)] = rate->quantity<FlopRate>(any_finite);
    }
  }
  gpu.hbm_capacity = field["hbm_capacity"].quantity<Bytes>(any_finite);
  gpu.hbm_bandwidth = field["hbm_bandwidth"].quantity<Bandwidth>(any_finite);
  if (const auto sms = field.find("sms")) {
    gpu.sms = sms->integer();
  }
  if (const auto tdp = field.find("tdp")) {
    gpu.tdp = tdp->quantity<Power>(any_finite);
  }
  if (const auto area = field.find("die_area_mm2")) {
    gpu.die_area_mm2 = area->number(any_finite);
  }
  return gpu;
}

ScaleUp read_scale_up(const Field& field) {
  field.expect_keys({"topology", "domain", "bandwidth", "latency"});
  const auto latency = field.find("latency");
  return {.topology = static_cast<Topology>(field["topology"].choice(topology_names)),
          .domain = field["domain"].integer(),
          .bandwidth = field["bandwidth"].quantity<Bandwidth>(any_finite),
          .latency = latency ? latency->quantity<Time>(any_finite) : Time()};
}

ScaleOut read_scale_out(const Field& field) {
  field.expect_keys(
      {"network", "bandwidth", "latency", "base_latency", "rank_latency", "algorithm"});
  return {.network = static_cast<Network>(field["network"].choice(network_names)),
          .bandwidth = field["bandwidth"].quantity<Bandwidth>(any_finite),
          .latency = field["latency"].quantity<Time>(any_finite),
          .base_latency = field["base_latency"].quantity<Time>(any_finite),
          .rank_latency = field["rank_latency"].quantity<Time>(any_finite),
          .algorithm =
              choice_at<Algorithm>(field, "algorithm", algorithm_names).value_or(Algorithm::tree)};
}

System system_from(const Node& document) {
  const Field field(document, "system");
  field.expect_keys(
      {"name", "gpu", "gpus_per_node", "scale_up", "scale_out", "engine", "costs", "sources"});
  expect_sources(field);
  System system;
  system.name = field["name"].text();
  const Field gpu(field["gpu"].node(), "gpu");
  system.gpu = read_gpu(gpu, system.name);
  system.gpus_per_node = field["gpus_per_node"].integer();
  system.scale_up = read_scale_up(field["scale_up"]);
  system.scale_out = read_scale_out(field["scale_out"]);
  system.engine = field["engine"].text();
  system.costs = read_costs(Field(field["costs"].node(), "costs"), system.gpus_per_node);
  try {
    check(system);
  } catch (const FieldError& error) {
    const std::string root = error.path().substr(0, error.path().find('.'));
    Field(root == "system" ? document : field[root].node(), root)
        .refuse_at(error.path(), error.problem());
  }
  return system;
}

/// The name or path that a `gpu` or `costs` entry starts from, if it does not build on the
/// inherited one.
std::optional<Field> reference_in(const Field& part) {
  return part.node().kind == Node::Kind::scalar ? part : part.find("extends");
}

/// What an inline `gpu` or `costs` entry sets itself.
Node own_keys(const Field& part) {
  Node own = part.node();
  own.kind = Node::Kind::map;
  own.erase("extends");
  return own;
}

/// An owner's path starts from the folder of the file that names it.
Node with_owner_anchored(Node costs, const std::filesystem::path& folder) {
  const std::optional<std::string> owner = text_at({costs, "costs"}, "owner");
  if (owner && !folder.empty()) costs.child("owner").text = anchored(Shelf::owners, *owner, folder);
  return costs;
}

/// The `gpu` and `costs` of a system, with their references followed.
struct Parts {
  Node gpu;
  Node costs;
};

void add_layer(Parts& parts, const Layer& layer) {
  const Field field(layer.document, "system");
  if (const auto gpu = field.find("gpu")) {
    if (const auto reference = reference_in(*gpu)) {
      parts.gpu = flatten(load_layers(Shelf::gpus, *reference, layer.folder));
      parts.costs = {};  // The price of another GPU would be a guess.
    }
    overlay(parts.gpu, own_keys(*gpu));
  } else if (layer.document.find("gpu") != nullptr) {
    parts.gpu = {};
  }
  if (const auto costs = field.find("costs")) {
    if (const auto reference = reference_in(*costs)) {
      parts.costs = {};
      for (const Layer& price : load_layers(Shelf::prices, *reference, layer.folder)) {
        overlay_costs(parts.costs, with_owner_anchored(price.document, price.folder));
      }
    }
    overlay_costs(parts.costs, with_owner_anchored(own_keys(*costs), layer.folder));
  } else if (layer.document.find("costs") != nullptr) {
    parts.costs = {};
  }
}

/// An engine's path in a file starts from that file's folder, as every other reference does.
void anchor_engine(Layer& layer) {
  const auto engine = Field(layer.document, "system").find("engine");
  if (engine && !layer.folder.empty()) {
    layer.document.child("engine").text = anchored(Shelf::engines, engine->text(), layer.folder);
  }
}

/// Lays a `system.` setting over the document, or over its parts where it replaces one.
void apply_to_system(Node& document, Parts& parts, const Setting& setting) {
  const std::string_view path = trimmed(setting.path);
  if (path == "system.gpu" || path == "system.costs") {
    Layer layer;
    apply_setting(layer.document, setting);
    add_layer(parts, layer);
  } else if (path.starts_with("system.gpu.") || path.starts_with("system.costs.")) {
    Field(setting_value(setting), "").refuse("write this path without 'system.'");
  } else {
    apply_setting(document, setting);
  }
}

}  // namespace

System load_system(const std::string& name_or_path, const Settings& settings) {
  std::vector<Layer> layers = load_layers(Shelf::systems, name_or_path);
  Parts parts;
  for (Layer& layer : layers) {
    anchor_engine(layer);
    add_layer(parts, layer);
  }
  Node document = flatten(layers);
  for (const Setting& setting : settings_under("system", settings)) {
    apply_to_system(document, parts, setting);
  }
  for (const Setting& setting : settings_under("gpu", settings)) {
    apply_setting(parts.gpu, setting);
  }
  document.erase("gpu");
  document.erase("costs");
  if (parts.gpu.kind != Node::Kind::null) {
    overlay(document.child("gpu"), parts.gpu);
  }
  overlay(document.child("costs"), settled_costs(parts.costs, settings));
  return system_from(document);
}

}  // namespace llmsim
