#include "specs/engine.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace llmsim {
namespace {

/// 0 for a row that holds everywhere, more for nearer architectures, empty for one that is foreign.
std::optional<int> closeness(const ConstantRow& row, Architecture architecture) {
  if (!row.architecture) return 0;
  int rank = 8;
  for (std::optional kin = architecture; kin; kin = nearest(*kin), --rank) {
    if (row.architecture == kin) return rank;
  }
  return std::nullopt;
}

}  // namespace

const ConstantGroup& Engine::group(std::string_view group_name) const {
  const auto found = std::ranges::find(groups, group_name, &ConstantGroup::name);
  if (found == groups.end()) throw std::logic_error("no such group of constants");
  return *found;
}

std::optional<Architecture> nearest(Architecture architecture) {
  switch (architecture) {
    case Architecture::blackwell_ultra:
    case Architecture::cdna4:
      return Architecture::blackwell;
    case Architecture::cdna3:
    case Architecture::gaudi:
    case Architecture::tpu:
      return Architecture::hopper;
    default:
      return std::nullopt;
  }
}

std::vector<double> values_for(const ConstantGroup& group, Architecture architecture,
                               std::span<const std::string> variants) {
  const auto variant = std::ranges::find_if(variants, [&](const std::string& name) {
    return std::ranges::any_of(group.rows, [&](const ConstantRow& row) {
      return row.variant == name && closeness(row, architecture);
    });
  });

  std::vector<double> values;
  values.reserve(group.definitions.size());
  for (const Definition& definition : group.definitions) values.push_back(definition.fallback);

  // A later file overrides an earlier one; within a file, the more specific row does.
  std::vector<std::pair<int, int>> best(values.size(), {-1, 0});
  for (const ConstantRow& row : group.rows) {
    const bool named = variant != variants.end() && row.variant == *variant;
    const std::optional<int> close = closeness(row, architecture);
    if (!close || !(named || row.variant.empty())) continue;
    const std::pair priority{row.depth, 2 * *close + (named ? 1 : 0)};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::optional<double>& value = row.values[i];
      if (value && priority >= best[i]) {
        values[i] = *value;
        best[i] = priority;
      }
    }
  }
  return values;
}

}  // namespace llmsim
