#include "results/answers.hpp"

namespace llmsim {
namespace {

Entries<std::string> by_path(const Settings& settings) {
  Entries<std::string> values;
  for (const Setting& setting : settings) values.emplace_back(setting.path, setting.value);
  return values;
}

}  // namespace

Table table_of(Of<Expectation> of) {
  return record(of, "Expectation",
                {
                    field<&Expectation::metric>("metric"),
                    field<&Expectation::part, TextOrNone>("part"),
                    field<&Expectation::value>("expected"),
                    field<&Expectation::ceiling>("ceiling"),
                    field<&Expectation::method>("method"),
                });
}

Table table_of(Of<ExpectationsAnswer> of) {
  return record(of, "Expectations",
                {
                    field<&ExpectationsAnswer::system>("system"),
                    field<&ExpectationsAnswer::gpus>("gpus"),
                    field<&ExpectationsAnswer::rows>("rows"),
                });
}

Table table_of(Of<PartScore> of) {
  return record(of, "PartScore",
                {
                    field<&PartScore::name>("name"),
                    field<&PartScore::weight>("weight"),
                    field<&PartScore::ratio>("ratio"),
                    field<&PartScore::score>("score"),
                    field<&PartScore::readings>("readings"),
                });
}

Table table_of(Of<Penalty> of) {
  return record(of, "Penalty",
                {
                    field<&Penalty::profile>("profile"),
                    field<&Penalty::factor>("factor"),
                    field<&Penalty::healthy>("healthy_usd_per_m_tokens", dollar),
                    field<&Penalty::actual>("actual_usd_per_m_tokens", dollar),
                });
}

Table table_of(Of<Regression> of) {
  return record(of, "",
                {field<&Regression::since>("since"), field<&Regression::drop>("drop"),
                 field<&Regression::noise>("noise")});
}

Table table_of(Of<ScorecardAnswer> of) {
  return record(
      of, "Scorecard",
      {
          field<&ScorecardAnswer::system>("system"),
          field<&ScorecardAnswer::gpus>("gpus"),
          inside<&ScorecardAnswer::found>(
              {field<&Scorecard::score>(
                   "score", "From 0 to 100: the mean of the two composites, or the only one."),
               field<&Scorecard::grade>("grade"), field<&Scorecard::axis_score>("axis_score"),
               field<&Scorecard::profile_score>("profile_score"),
               field<&Scorecard::weak_axis, TextOrNone>("weak_axis"),
               field<&Scorecard::variation>("variation"),
               field<&Scorecard::rejected_runs>("rejected_runs"),
               field<&Scorecard::price_estimated>("price_estimated"),
               field<&Scorecard::axes>("axes"), field<&Scorecard::profiles>("profiles"),
               field<&Scorecard::penalties>("penalties"), field<&Scorecard::warnings>("warnings")}),
          left_to_python<ScorecardAnswer, Entries<std::string>>("settings",
                                                                "The changes that `set` made."),
          inside<&ScorecardAnswer::found>(
              {derived<Scorecard>(
                   "shortfalls", [](const Scorecard& it) { return by_path(it.shortfalls); },
                   "As `set`, they turn the system into the cluster as it is."),
               field<&Scorecard::rejected_readings>("rejected_readings")}),
      });
}

}  // namespace llmsim
