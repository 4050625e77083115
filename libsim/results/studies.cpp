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
      {
          field<&StudySide::scenario>("scenario"),
          field<&StudySide::title>("title"),
          inside<&StudySide::side>(
              {field<&Side::throughput>("throughput"),
               derived<Side>("point", [](const Side& it) { return point_of(it); }),
               derived<Side>("infeasible",
                             [](const Side& it) {
                               return it.throughput ? std::nullopt
                                                    : std::optional(std::get<Infeasible>(it.best));
                             }),
               field<&Side::best_tok_s_per_user>("best_tok_s_per_user"),
               field<&Side::price_estimated>("price_estimated")}),
          field<&StudySide::settings>(
              "settings", "As PATH=VALUE. With them as `set`, the scenario gives this side."),
          inside<&StudySide::side>(field<&Side::max_ttft>("max_ttft_ms", millisecond)),
      });
}

Table table_of(Of<WaterfallStep> of) {
  return record(
      of, "WaterfallStep",
      {
          field<&WaterfallStep::causes>("causes"),
          field<&WaterfallStep::factor>("factor"),
          inside<&WaterfallStep::side>(
              {derived<Side>(
                   "throughput", [](const Side& it) { return it.throughput.value(); },
                   "After the step."),
               derived<Side>("point", [](const Side& it) { return point_of(it).value(); }),
               field<&Side::price_estimated>("price_estimated")}),
      });
}

Table table_of(Of<ComparisonAnswer> of) {
  return record(
      of, "Comparison",
      {
          derived<ComparisonAnswer>(
              "ratio", [](const ComparisonAnswer& it) { return it.found.ratio.value_or(0); }),
          field<&ComparisonAnswer::per>("per"),
          field<&ComparisonAnswer::a>("a"),
          field<&ComparisonAnswer::b>("b"),
          inside<&ComparisonAnswer::found>(
              {derived<Comparison>(
                   "factors", [](const Comparison& it) { return factors_of(it.shares); },
                   "By cause, its Shapley factor. They multiply to `ratio`."),
               derived<Comparison>(
                   "shares", [](const Comparison& it) { return shares_of(it); },
                   "By cause, the logarithm of its factor over that of `ratio`, unless that is 1."),
               field<&Comparison::waterfall>("waterfall"), field<&Comparison::mixtures>("mixtures"),
               field<&Comparison::infeasible_mixtures>("infeasible_mixtures")}),
          field<&ComparisonAnswer::assumptions>("assumptions"),
          derived<ComparisonAnswer>(
              "software_factors",
              [](const ComparisonAnswer& it) { return factors_of(it.found.software_shares); },
              "If only one side is a projection, and nothing else differs: `ratio` by part of "
              "software."),
      });
}

Table table_of(Of<DistanceCause> of) {
  return record(of, "DistanceCause",
                {
                    field<&DistanceCause::cause>("cause"),
                    field<&DistanceCause::factor>("factor"),
                    field<&DistanceCause::of_factor>("of_factor"),
                    field<&DistanceCause::over_factor>("over_factor"),
                });
}

Table table_of(Of<StudyRow> of) {
  return record(of, "StudyRow",
                {
                    field<&StudyRow::id>("id"),
                    field<&StudyRow::title>("title"),
                    field<&StudyRow::unit>("unit"),
                    field<&StudyRow::published>("published"),
                    field<&StudyRow::published_is_limit>("published_is_limit"),
                    field<&StudyRow::simulated>("simulated"),
                    field<&StudyRow::working>("working"),
                    derived<StudyRow>("per",
                                      [](const StudyRow& it) {
                                        return it.of ? std::optional(it.per) : std::nullopt;
                                      }),
                    field<&StudyRow::of>("of"),
                    field<&StudyRow::over>("over"),
                    field<&StudyRow::claim>("claim"),
                    field<&StudyRow::projected>("projected"),
                    field<&StudyRow::cause>("cause"),
                    field<&StudyRow::table>("table"),
                    field<&StudyRow::distance>("distance"),
                });
}

Table table_of(Of<StudyAnswer> of) {
  return record(of, "Study",
                {
                    inside<&StudyAnswer::found>(
                        {field<&Study::name>("name"), field<&Study::title>("title"),
                         field<&Study::rows>("rows"), field<&Study::assumptions>("assumptions"),
                         field<&Study::notes>("notes")}),
                    field<&StudyAnswer::settings>("settings"),
                    inside<&StudyAnswer::found>(field<&Study::ladder>("ladder")),
                });
}

}  // namespace llmsim
