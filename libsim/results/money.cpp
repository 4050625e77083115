#include "results/answers.hpp"

namespace llmsim {
namespace {

template <typename Part>
Entries<Part> by_line(const Tco& cost, Part CostLine::* part) {
  Entries<Part> parts;
  for (const CostLine& line : cost.lines) parts.emplace_back(line.name, line.*part);
  return parts;
}

}  // namespace

Table table_of(Of<TcoAnswer> of) {
  return record(
      of, "Tco",
      {derived<TcoAnswer>("system", [](const TcoAnswer& it) { return it.system.name; }),
       derived<TcoAnswer>("owner", [](const TcoAnswer& it) { return it.system.costs.owner; }),
       inside<&TcoAnswer::found>(
           {field<&Tco::per_gpu>("usd_per_gpu_hour",
                                 {dollar / hour, "For an hour of useful work."}),
            derived<Tco>("lines", [](const Tco& it) { return by_line(it, &CostLine::per_gpu); },
                         {dollar / hour, "By name, the parts that sum to it."}),
            derived<Tco>(
                "working", [](const Tco& it) { return by_line(it, &CostLine::working); },
                "For each line, its arithmetic."),
            field<&Tco::capital>("capital_usd_per_gpu", dollar)}),
       derived<TcoAnswer>(
           "rental_usd_per_gpu_hour", [](const TcoAnswer& it) { return it.system.costs.rental; },
           dollar / hour),
       inside<&TcoAnswer::found>(
           {inside<&Tco::renting>({fields<&RentalComparison::break_even_utilisation>(),
                                   field<&RentalComparison::payback>("payback_days", day)}),
            fields<&Tco::price_estimated, &Tco::assumptions>()}),
       inside<&TcoAnswer::system>(inside<&System::costs>(
           {fields<&Costs::sources>(),
            derived<Costs>(
                "rental_estimated",
                [](const Costs& it) { return !it.rental_inherited_from.empty(); },
                "The rental price is that of other hardware.")})),
       field<&TcoAnswer::flips>("owner_flips")});
}

Table table_of(Of<SwingAnswer> of) {
  return record(of, "Swing",
                {inside<&SwingAnswer::found>(
                     {fields<&Swing::input>(),
                      fields<&Swing::lowered, &Swing::raised>("_usd_per_m_output_tokens", dollar)}),
                 fields<&SwingAnswer::price_estimated>()});
}

Table table_of(Of<TieAnswer> of) {
  return record(of, "Tie",
                {inside<&TieAnswer::found>({inside<&Tie::point>(fields<&Point::system>()),
                                            field<&Tie::per_gpu>("usd_per_gpu_hour", dollar / hour),
                                            field<&Tie::server>("server_usd", dollar)}),
                 field<&TieAnswer::current>("current_usd_per_gpu_hour", dollar / hour),
                 inside<&TieAnswer::found>(fields<&Tie::point>())});
}

Table table_of(Of<SensitivityAnswer> of) {
  return record(
      of, "Sensitivity",
      {inside<&SensitivityAnswer::subject>(subject_columns()), fields<&SensitivityAnswer::change>(),
       inside<&SensitivityAnswer::found>(fields<&Sensitivity::point>()),
       fields<&SensitivityAnswer::swings, &SensitivityAnswer::ties>(),
       inside<&SensitivityAnswer::found>(
           fields<&Sensitivity::infeasible, &Sensitivity::assumptions>()),
       inside<&SensitivityAnswer::terms>(terms_columns())});
}

}  // namespace llmsim
