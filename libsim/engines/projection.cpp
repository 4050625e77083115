#include "engines/projection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace llmsim {
namespace {

const ConstantGroup& roofline_group(const Engine& engine) {
  return engine.group(RooflineConstants::group);
}

/// They hold for every GPU, so any architecture gives them.
std::vector<double> roofline_values(const Engine& engine) {
  return values_for(roofline_group(engine), Architecture::hopper, {});
}

}  // namespace

void add_projected_rows(Engine& engine, int depth) {
  const std::vector<double> shares = roofline_values(engine);
  const std::vector<Definition>& names = roofline_group(engine).definitions;
  const auto projected = [&](const Definition& definition) -> std::optional<double> {
    if (std::ranges::count(engine.projected, definition.cause) == 0) return std::nullopt;
    if (definition.projected_as.empty()) return definition.projected;
    const auto named = std::ranges::find(names, definition.projected_as, &Definition::name);
    return shares.at(static_cast<std::size_t>(named - names.begin()));
  };
  for (ConstantGroup& group : engine.groups) {
    if (group.name == RooflineConstants::group) continue;
    ConstantRow row{.source = "projected", .depth = depth};
    for (const Definition& definition : group.definitions)
      row.values.push_back(projected(definition));
    group.rows.insert(group.rows.begin(), std::move(row));
  }
}

EngineChoice partly_projected(EngineChoice measured, const Engine& projection,
                              const std::vector<std::string_view>& causes) {
  // First, so that the choice's own settings still hold.
  measured.settings.insert(measured.settings.begin(),
                           {"engine.projected", fmt::format("[{}]", fmt::join(causes, ", "))});
  for (const Assumption& constant : roofline_constants(projection))
    measured.settings.push_back({constant.path, constant.value});
  return measured;
}

std::vector<Assumption> roofline_constants(const Engine& engine) {
  const ConstantGroup& group = roofline_group(engine);
  const std::vector<double> values = roofline_values(engine);
  std::vector<Assumption> constants;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Definition& definition = group.definitions[i];
    Assumption constant{.path = "engine.roofline." + definition.name,
                        .title = definition.name,
                        .value = value_text(values[i], definition.dimension),
                        .source = "The datasheet"};
    for (const ConstantRow& row : group.rows) {
      if (row.values[i])
        constant.source = row.source.empty() ? "Set in place of the assumed value" : row.source;
    }
    constants.push_back(std::move(constant));
  }
  return constants;
}

std::string projection_assumption(const Engine& engine) {
  const auto shares = from_values<RooflineConstants>(roofline_values(engine));
  const bool whole = std::ranges::is_permutation(engine.projected, software_causes);
  return fmt::format(
      "{} is a projection{}: {:.3g}% of peak FLOPS, {:.3g}% of HBM bandwidth and {:.3g}% of a "
      "link, with no software overheads. No measured run is behind it.",
      engine.name, whole ? "" : fmt::format(" in {}", fmt::join(engine.projected, ", ")),
      100 * shares.flops_share, 100 * shares.bandwidth_share, 100 * shares.link_share);
}

}  // namespace llmsim
