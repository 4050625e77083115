#include "studies/claims.hpp"

#include <fmt/format.h>

#include "options/options.hpp"
#include "specs/layout.hpp"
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
    return fmt::format("{}: {:.4g} {}/s/GPU at {}", named.title, trained->tok_s_per_gpu,
                       trained->samples_per_s ? "samples" : "tokens", as_flags(trained->layout));
  return fmt::format("{} cannot meet the limits: {}{}", named.title,
                     std::get<Infeasible>(side.best).reason,
                     side.best_tok_s_per_user
                         ? fmt::format(" (at best {:.3g} tokens/s/user)", *side.best_tok_s_per_user)
                         : "");
}

}  // namespace

Claim read_claim(StudyRow heading, const Field& field, const std::filesystem::path& folder) {
  heading.per = per_at(field);
  Claim claim{.row = std::move(heading),
              .of = named_scenario(field["of"], folder),
              .over = named_scenario(field["over"], folder)};
  if (claim.of.trains() != claim.over.trains())
    field.refuse("one scenario serves and the other trains; compare two of one kind");
  return claim;
}

std::vector<Claim> read_table_claims(const Field& table, const std::filesystem::path& folder) {
  table.expect_keys({"id", "title", "scenario", "sides"});
  std::vector<Claim> claims;
  for (const Field& side : table["sides"].items()) {
    const std::string id = table["id"].text() + "-" + side["id"].text();
    NamedScenario of{.reference = table["scenario"], .changes = side.node(), .folder = folder};
    of.changes.erase("id");
    const NamedScenario over = claims.empty() ? of : claims.front().of;
    for (const Per per : {Per::gpu, Per::dollar}) {
      claims.push_back({.row = {.id = per == Per::gpu ? id : id + "-per-dollar",
                                .title = side["title"].text(),
                                .per = per,
                                .table = table["title"].text()},
                        .of = of,
                        .over = over});
    }
  }
  return claims;
}

StudyRow simulate_claim(const Claim& claim, bool projected, StudySides& sides,
                        const Progress& progress) {
  StudyRow row = claim.row;
  const StudySide of = sides.side(claim.of, projected, row.per, progress);
  const StudySide over = sides.side(claim.over, projected, row.per, progress);
  row.unit = "x";
  row.projected = projected;
  if (of.side.throughput && over.side.throughput)
    row.simulated = *of.side.throughput / *over.side.throughput;
  row.working = side_text(of) + "; " + side_text(over);
  if (row.per == Per::dollar && (of.side.price_estimated || over.side.price_estimated))
    row.working += "; a purchase price is an estimate";
  row.of = of;
  row.over = over;
  return row;
}

std::vector<DistanceCause> distance_of(const Claim& claim, StudySides& sides,
                                       const Progress& progress) {
  // Shapley values add, so a ratio's factor is that of its one side over that of the other.
  const std::vector<SoftwareShare> of = sides.distance(claim.of, progress);
  const std::vector<SoftwareShare> over = sides.distance(claim.over, progress);
  std::vector<DistanceCause> causes;
  for (std::size_t i = 0; i < of.size() && i < over.size(); ++i) {
    causes.push_back({.cause = of[i].cause,
                      .factor = of[i].factor / over[i].factor,
                      .of_factor = of[i].factor,
                      .over_factor = over[i].factor});
  }
  return causes;
}

}  // namespace llmsim
