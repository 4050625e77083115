#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <mutex>

#include "base/names.hpp"
#include "base/text.hpp"
#include "engines/engine.hpp"
#include "engines/migration.hpp"
#include "engines/power_constants.hpp"
#include "engines/projection.hpp"
#include "engines/tail_constants.hpp"
#include "llmsim/error.hpp"
#include "yaml/lookup.hpp"
#include "yaml/settings.hpp"

namespace llmsim {
namespace {

constexpr const char* definitions_file = "_constants";
constexpr auto purpose_names = std::to_array<std::string_view>({"serving", "training", "both"});

double read_value(const Field& field, Dimension dimension, Range bounds) {
  switch (dimension) {
    case Dimension::time:
      return field.quantity<Time>(bounds).base_units();
    case Dimension::bytes:
      return field.quantity<Bytes>(bounds).base_units();
    default:
      return field.number(bounds);
  }
}

Variation read_variation(const Field& list) {
  constexpr auto names =
      std::to_array<std::string_view>({"engine", "family", "architecture", "for"});
  std::array<bool, names.size()> named{};
  for (const Field& item : list.items()) named[item.choice(names)] = true;
  return {.engine = named[0], .family = named[1], .architecture = named[2], .variant = named[3]};
}

/// `free` is the value at which the constant costs nothing.
void read_projection(Definition& definition, const Field& entry, double free) {
  const auto cause = entry.find("cause");
  if (cause) definition.cause = software_causes[cause->choice(software_causes)];
  definition.projected = cause ? free : definition.fallback;
  const auto projected = entry.find("projected");
  if (!projected) return;
  if (std::isalpha(projected->text().front()) != 0) {
    definition.projected_as = projected->text();
  } else {
    definition.projected = read_value(*projected, definition.dimension, definition.bounds);
  }
}

template <typename Group>
ConstantGroup define(const Field& groups) {
  const Field file = groups[Group::group];
  ConstantGroup group{.name = std::string(Group::group)};
  if (const auto variants = file.find("for")) {
    for (const Field& variant : variants->items()) group.variants.push_back(variant.text());
  }
  Group{}.each([&]<typename Value>(std::string_view name, const Value& free) {
    const Dimension dimension = std::is_same_v<Value, Time>    ? Dimension::time
                                : std::is_same_v<Value, Bytes> ? Dimension::bytes
                                                               : Dimension::none;
    const Field entry = file["constants"][name];
    const Range bounds{read_value(entry["low"], dimension, any_finite),
                       read_value(entry["high"], dimension, any_finite)};
    group.definitions.push_back({.name = std::string(name),
                                 .dimension = dimension,
                                 .fallback = read_value(entry["default"], dimension, bounds),
                                 .bounds = bounds,
                                 .local = entry.find("local") && entry["local"].flag()});
    if (const auto fit = entry.find("fit")) group.definitions.back().fit = read_variation(*fit);
    read_projection(group.definitions.back(), entry, free / Value(1));
  });
  return group;
}

std::vector<ConstantGroup> defined_groups() {
  const std::vector<YamlNode> lineage = load_lineage(Shelf::engines, definitions_file);
  const Field groups = Field(lineage.front(), "engine")["groups"];
  return {define<MatmulConstants>(groups),     define<DecodeConstants>(groups),
          define<PrefillConstants>(groups),    define<ExpertConstants>(groups),
          define<CollectiveConstants>(groups), define<CopyConstants>(groups),
          define<NetworkConstants>(groups),    define<ExchangeConstants>(groups),
          define<ServingConstants>(groups),    define<PowerConstants>(groups),
          define<TailConstants>(groups),       define<TrainingConstants>(groups),
          define<RooflineConstants>(groups)};
}

ConstantRow read_row(const Field& field, const ConstantGroup& group, int depth) {
  std::vector<std::string_view> keys{"source"};
  if (group.name != RooflineConstants::group) keys.insert(keys.begin(), {"engine", "architecture"});
  if (group.name == ServingConstants::group) keys.insert(keys.end(), {"until", "memory_below"});
  if (!group.variants.empty()) keys.emplace_back("for");
  for (const Definition& definition : group.definitions) keys.emplace_back(definition.name);
  field.expect_keys(keys);

  ConstantRow row{.depth = depth};
  if (const auto name = field.find("engine")) row.engine = name->text();
  if (const auto name = field.find("architecture")) {
    row.architecture = static_cast<Architecture>(name->choice(architecture_names));
  }
  if (const auto name = field.find("for")) {
    const std::vector<std::string_view> variants(group.variants.begin(), group.variants.end());
    row.variant = variants[name->choice(variants)];
  }
  if (const auto month = field.find("until"))
    row.until = parse_month(month->text(), month->node().origin + ": until");
  if (const auto memory = field.find("memory_below"))
    row.memory_below = memory->quantity<Bytes>({0, 1e18});
  if (const auto source = field.find("source")) row.source = source->text();
  for (const Definition& definition : group.definitions) {
    const auto value = field.find(definition.name);
    row.values.push_back(
        value ? std::optional(read_value(*value, definition.dimension, definition.bounds))
              : std::nullopt);
  }
  return row;
}

/// A setting gives one row, and a file a list of them.
std::vector<Field> rows_at(const Field& file, std::string_view key) {
  const auto rows = file.find(key);
  if (!rows) return {};
  return rows->node().kind == YamlNode::Kind::list ? rows->items() : std::vector{*rows};
}

/// Lays one file, or one setting, over what the engine holds so far.
void read_layer(Engine& engine, const Field& file, int depth, int& projected_depth) {
  std::vector<std::string_view> keys{"name",      "source",   "purpose", "weights_only",
                                     "projected", "evidence", "rules",   "release"};
  for (const ConstantGroup& group : engine.groups) keys.emplace_back(group.name);
  file.expect_keys(keys);

  if (const auto name = file.find("name")) engine.name = name->text();
  if (const auto purpose = file.find("purpose"))
    engine.purpose = static_cast<Purpose>(purpose->choice(purpose_names));
  if (const auto flag = file.find("weights_only")) engine.weights_only = flag->flag();
  if (const auto causes = file.find("projected")) {
    engine.projected.clear();
    for (const Field& cause : causes->items())
      engine.projected.push_back(software_causes[cause.choice(software_causes)]);
    projected_depth = depth;
  }
  if (const auto evidence = file.find("evidence")) engine.evidence = read_evidence(*evidence);
  if (const auto release = file.find("release")) engine.releases = read_pinned_release(*release);
  for (const Field& row : rows_at(file, "rules")) engine.rules.push_back(read_rule_row(row));
  for (ConstantGroup& group : engine.groups) {
    for (const Field& row : rows_at(file, group.name)) {
      const std::optional<YamlNode> migrated = migrated_row(row, group.name);
      group.rows.push_back(
          read_row(migrated ? Field(*migrated, "engine." + group.name) : row, group, depth));
    }
  }
}

Engine read_engine(const std::string& name_or_path, const Settings& settings) {
  static const std::vector<ConstantGroup> definitions = defined_groups();
  Engine engine{.groups = definitions};
  const std::vector<std::string> catalogue = engine_names();
  int depth = 0;
  int projected_depth = 0;
  for (const Layer& layer : load_layers(Shelf::engines, name_or_path)) {
    engine.name = layer.name;
    if (engine.base.empty() && std::ranges::binary_search(catalogue, layer.name))
      engine.base = layer.name;
    read_layer(engine, Field(layer.document, "engine"),
               layer.name == fitted_file ? fitted_depth : depth++, projected_depth);
  }
  for (const Setting& setting : settings) {
    YamlNode change{.kind = YamlNode::Kind::map};
    apply_setting(change, setting);
    read_layer(engine, Field(change, "engine"), depth++, projected_depth);
  }
  for (ConstantGroup& group : engine.groups) {
    std::erase_if(group.rows, [&](const ConstantRow& row) {
      return !row.engine.empty() && row.engine != engine.base;
    });
  }
  if (!engine.projected.empty()) {
    add_projected_rows(engine, projected_depth);
    engine.evidence.spreads.clear();  // The errors of measured software say nothing of it.
  }
  return engine;
}

}  // namespace

Engine load_engine(const std::string& name_or_path, const Settings& settings) {
  static const std::vector<std::string> catalogue = engine_names();
  const Settings own = settings_under("engine", settings);
  if (!own.empty() || !std::ranges::binary_search(catalogue, name_or_path))
    return read_engine(name_or_path, own);
  // A built-in engine never changes, and one question asks for it many times.
  static std::mutex lock;
  static std::map<std::string, Engine> known;
  const std::scoped_lock held(lock);
  if (!known.contains(name_or_path)) known.emplace(name_or_path, read_engine(name_or_path, {}));
  return known.at(name_or_path);
}

void require_purpose(const Engine& engine, Purpose purpose) {
  const auto suits = [&](const Engine& candidate) {
    return candidate.purpose == purpose || candidate.purpose == Purpose::both;
  };
  if (suits(engine)) return;
  std::vector<std::string> names = engine_names();
  std::erase_if(names, [&](const std::string& name) { return !suits(load_engine(name)); });
  throw InputError(
      fmt::format("{}: {} is not for {}; allowed: {}",
                  purpose == Purpose::serving ? "--engine" : "--framework", in_quotes(engine.name),
                  purpose_names[static_cast<std::size_t>(purpose)], fmt::join(names, ", ")));
}

}  // namespace llmsim
