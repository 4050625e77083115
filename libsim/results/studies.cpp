#include "results/answers.hpp"

namespace llmsim {
namespace {

std::optional<std::variant<Point, TrainingPoint>> point_of(const Side& side) {
  if (const auto* point = std::get_if<Point>(&side.best)) return *point;
  if (const auto* point = std::get_if<TrainingPoint>(&side.best)) return *point;
  return std::nullopt;
}

Entries<double> factors_of(const auto& shares) {
  Entries<double> factors;
  for (const auto& share : shares)
    factors.emplace_back(std::get<std::string>(datum(share.cause).held), share.factor);
  return factors;
}

Entries<double> shares_of(const Comparison& found) {
  const double whole = std::log(found.ratio.value_or(1));
  if (whole == 0) return {};
  Entries<double> shares = factors_of(found.shares);
  for (auto& [cause, share] : shares) share = std::log(share) / whole;
  return shares;
}

}  // namespace

Table table_of(Of<StudySide> of) {
  return record(
      of, "Side",
      {fields<&StudySide::scenario, &StudySide::title>(),
       inside<&StudySide::side>(
           {fields<&Side::throughput>(),
            derived<Side>("point", [](const Side& it) { return point_of(it); }),
            derived<Side>("infeasible",
                          [](const Side& it) {
                            return it.throughput ? std::nullopt
                                                 : std::optional(std::get<Infeasible>(it.best));
                          }),
            fields<&Side::best_tok_s_per_user, &Side::price_estimated>()}),
       field<&StudySide::settings>(
           "settings", "As PATH=VALUE. With them as `set`, the scenario gives this side."),
       inside<&StudySide::side>(field<&Side::max_ttft>("max_ttft_ms", millisecond))});
}

Table table_of(Of<WaterfallStep> of) {
  return record(of, "WaterfallStep",
                {fields<&WaterfallStep::causes, &WaterfallStep::factor>(),
                 inside<&WaterfallStep::side>(
                     {derived<Side>(
                          "throughput", [](const Side& it) { return it.throughput.value(); },
                          "After the step."),
                      derived<Side>("point", [](const Side& it) { return point_of(it).value(); }),
                      fields<&Side::price_estimated>()})});
}

Table table_of(Of<ComparisonAnswer> of) {
  return record(
      of, "Comparison",
      {derived<ComparisonAnswer>(
           "ratio", [](const ComparisonAnswer& it) { return it.found.ratio.value_or(0); }),
       fields<&ComparisonAnswer::per, &ComparisonAnswer::a, &ComparisonAnswer::b>(),
       inside<&ComparisonAnswer::found>(
           {derived<Comparison>(
                "factors", [](const Comparison& it) { return factors_of(it.shares); },
                "By cause, its Shapley factor. They multiply to `ratio`."),
            derived<Comparison>(
                "shares", [](const Comparison& it) { return shares_of(it); },
                "By cause, the logarithm of its factor over that of `ratio`, unless that is 1."),
            fields<&Comparison::waterfall, &Comparison::mixtures,
                   &Comparison::infeasible_mixtures>()}),
       fields<&ComparisonAnswer::assumptions>(),
       derived<ComparisonAnswer>(
           "software_factors",
           [](const ComparisonAnswer& it) { return factors_of(it.found.software_shares); },
           "If only one side is a projection, and nothing else differs: `ratio` by part of "
           "software.")});
}

Table table_of(Of<DistanceCause> of) {
  return record(of, "DistanceCause",
                fields<&DistanceCause::cause, &DistanceCause::factor, &DistanceCause::of_factor,
                       &DistanceCause::over_factor>());
}

Table table_of(Of<StudyRow> of) {
  return record(
      of, "StudyRow",
      {fields<&StudyRow::id, &StudyRow::title, &StudyRow::unit, &StudyRow::published,
              &StudyRow::published_is_limit, &StudyRow::simulated, &StudyRow::working>(),
       derived<StudyRow>(
           "per", [](const StudyRow& it) { return it.of ? std::optional(it.per) : std::nullopt; }),
       fields<&StudyRow::of, &StudyRow::over, &StudyRow::claim, &StudyRow::projected,
              &StudyRow::cause, &StudyRow::table, &StudyRow::distance>(),
       derived<StudyRow>(
           "factors", [](const StudyRow& it) { return factors_of(it.factors); },
           "Of a speed-up with `split`: by cause, its factor. `samples` is what the runs' logs "
           "add.")});
}

Table table_of(Of<StudyAnswer> of) {
  return record(
      of, "Study",
      {inside<&StudyAnswer::found>(
           fields<&Study::name, &Study::title, &Study::rows, &Study::assumptions, &Study::notes>()),
       fields<&StudyAnswer::settings>(), inside<&StudyAnswer::found>(fields<&Study::ladder>())});
}

}  // namespace llmsim
