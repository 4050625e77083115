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
                {fields<&Expectation::metric>(), field<&Expectation::part, TextOrNone>("part"),
                 field<&Expectation::value>("expected"),
                 fields<&Expectation::ceiling, &Expectation::method>()});
}

Table table_of(Of<ExpectationsAnswer> of) {
  return record(
      of, "Expectations",
      fields<&ExpectationsAnswer::system, &ExpectationsAnswer::gpus, &ExpectationsAnswer::rows>());
}

Table table_of(Of<PartScore> of) {
  return record(of, "PartScore",
                fields<&PartScore::name, &PartScore::weight, &PartScore::ratio, &PartScore::score,
                       &PartScore::readings>());
}

Table table_of(Of<Penalty> of) {
  return record(of, "Penalty",
                {fields<&Penalty::profile, &Penalty::factor>(),
                 fields<&Penalty::healthy, &Penalty::actual>("_usd_per_m_tokens", dollar)});
}

Table table_of(Of<Regression> of) {
  return record(of, "", fields<&Regression::since, &Regression::drop, &Regression::noise>());
}

Table table_of(Of<ScorecardAnswer> of) {
  return record(
      of, "Scorecard",
      {fields<&ScorecardAnswer::system, &ScorecardAnswer::gpus>(),
       inside<&ScorecardAnswer::found>(
           {field<&Scorecard::score>(
                "score", "From 0 to 100: the mean of the two composites, or the only one."),
            fields<&Scorecard::grade, &Scorecard::axis_score, &Scorecard::profile_score>(),
            field<&Scorecard::weak_axis, TextOrNone>("weak_axis"),
            fields<&Scorecard::variation, &Scorecard::rejected_runs, &Scorecard::price_estimated,
                   &Scorecard::axes, &Scorecard::profiles, &Scorecard::penalties,
                   &Scorecard::warnings>()}),
       left_to_python<ScorecardAnswer, Entries<std::string>>("settings",
                                                             "The changes that `set` made."),
       inside<&ScorecardAnswer::found>(
           {derived<Scorecard>(
                "shortfalls", [](const Scorecard& it) { return by_path(it.shortfalls); },
                "As `set`, they turn the system into the cluster as it is."),
            fields<&Scorecard::rejected_readings>()})});
}

}  // namespace llmsim
