#include "analysis/compared_row.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "specs/layout.hpp"
#include "specs/lookup.hpp"
#include "specs/options.hpp"
#include "specs/scenario_file.hpp"
#include "specs/training_layout.hpp"

namespace llmsim {
namespace {

std::string side_text(const StudySide& named) {
  const Side& side = named.side;
  if (const auto* point = std::get_if<Point>(&side.best)) {
    return fmt::format(
        "{}: {:.4g} tokens/s/GPU at {}{} on {} GPUs", named.title, point->output_tok_s_per_gpu,
        describe(point->layout),
        point->prefill_layout ? " with prefill at " + describe(*point->prefill_layout) : "",
        point->gpus);
  }
  if (const auto* trained = std::get_if<TrainingPoint>(&side.best))
    return fmt::format("{}: {:.4g} tokens/s/GPU at {}", named.title, trained->tok_s_per_gpu,
                       as_flags(trained->layout));
  return fmt::format("{} cannot meet the limits: {}{}", named.title,
                     std::get<Infeasible>(side.best).reason,
                     side.best_tok_s_per_user
                         ? fmt::format(" (at best {:.3g} tokens/s/user)", *side.best_tok_s_per_user)
                         : "");
}

}  // namespace

void compare_row(StudyRow& row, const Field& field, const std::filesystem::path& folder,
                 const Settings& settings, std::vector<Assumption>& assumptions,
                 const Progress& progress) {
  const ScenarioFile of = load_scenario_file(field["of"], folder, settings);
  const ScenarioFile over = load_scenario_file(field["over"], folder, settings);
  row.per = per_at(field);
  const Comparison comparison = compare(read_scenario(over), read_scenario(of),
                                        {.per = row.per, .attribute = false}, progress);
  const auto named = [&](const Field& reference, const ScenarioFile& file, const Side& side) {
    for (const Assumption& assumption : file.assumptions) {
      const auto same = [&](const Assumption& known) {
        return known.path == assumption.path && known.value == assumption.value;
      };
      if (std::ranges::none_of(assumptions, same)) assumptions.push_back(assumption);
    }
    const std::string name = reference.text();
    return StudySide{.scenario = looks_like_path(name) ? (folder / name).string() : name,
                     .title = file.title,
                     .side = side};
  };
  const StudySide above = named(field["of"], of, comparison.b);
  const StudySide below = named(field["over"], over, comparison.a);
  row.unit = "x";
  row.simulated = comparison.ratio;
  row.working = side_text(above) + "; " + side_text(below);
  if (row.per == Per::dollar && (above.side.price_estimated || below.side.price_estimated))
    row.working += "; a purchase price is an estimate";
  row.of = above;
  row.over = below;
}

}  // namespace llmsim
