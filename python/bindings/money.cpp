#include "money.hpp"

#include <algorithm>
#include <array>

#include "arguments.hpp"
#include "base/names.hpp"
#include "base/text.hpp"
#include "economics/owner_flips.hpp"
#include "figures.hpp"
#include "options/options.hpp"
#include "replays.hpp"
#include "results.hpp"
#include "yaml/keywords.hpp"

namespace llmsim::bindings {
namespace {

using py::literals::operator""_a;

py::object monthly(MoneyRate rate) { return py::float_(rate.in(dollar / month)); }

py::object kw(Power power) { return py::float_(power.in(kilowatt)); }

Holdings holdings_of(const Field& options, Settings settings, const std::string& owner = {}) {
  if (!owner.empty()) settings.push_back({"costs.owner", owner});
  return {.owner = owner,
          .systems = read_systems(options, settings),
          .prefill_system = if_given(options, "prefill_system", [&](const Field& field) {
            return read_system(field, options, settings);
          })};
}

py::list flips_list(const ScenarioFile& question, const Holdings& asked,
                    const std::vector<Offer>& offers) {
  py::list flips;
  if (offers.empty()) return flips;
  std::vector<Holdings> others;
  for (const std::string& owner : owner_names()) {
    try {
      others.push_back(holdings_of(as_flags(question.keywords), question.settings, owner));
    } catch (const InputError&) {
      continue;  // The settings make sense only with the owner that was asked for.
    }
  }
  constexpr std::array ways{"own", "rent", "api"};
  for (const OwnerChoice& flip : owner_flips(offers, asked, others)) {
    flips.append(py::dict("owner"_a = flip.owner, "system"_a = to_python(flip.system),
                          "way"_a = ways.at(static_cast<std::size_t>(flip.way))));
  }
  return flips;
}

/// The limits and the owner under which an answer holds.
py::dict terms_dict(const Search& search, const std::optional<Time>& max_ttft,
                    const std::optional<double>& floor) {
  std::vector<std::string> owners;
  for (const System& system : search.systems) {
    if (std::ranges::count(owners, system.costs.owner) == 0) owners.push_back(system.costs.owner);
  }
  return py::dict("max_ttft_ms"_a = or_none(max_ttft, ms),
                  "min_tok_s_per_user"_a = or_none(floor, number),
                  "owner"_a = py::str(" and ").attr("join")(list_of(owners)));
}

Holdings holdings_in(const Search& search) {
  return {.systems = search.systems, .prefill_system = search.prefill_system};
}

/// Each point is a system, its GPUs, those of its prefill pool, and its tokens a GPU-second.
py::dict run_frontier_terms(const py::dict& keywords, const py::list& pairs,
                            const py::list& points) {
  const ScenarioFile question = read_question(keywords, pairs);
  const Search search = read_search(as_flags(question.keywords), question.settings);
  std::vector<Offer> offers;
  for (const py::handle item : points) {
    const auto point = item.cast<py::tuple>();
    const int gpus = point[1].cast<int>();
    const int prefill = point[2].cast<int>();
    offers.push_back({.system = bytes_of(point[0]),
                      .gpus = gpus - prefill,
                      .prefill_gpus = prefill,
                      .work = gpus * point[3].cast<double>()});
  }
  py::dict answer = terms_dict(search, search.ttft_limit(), search.min_tok_s_per_user);
  answer["owner_flips"] = flips_list(question, holdings_in(search), offers);
  return answer;
}

py::dict run_tco(const py::dict& keywords, const py::list& pairs) {
  const ScenarioFile question = read_question(keywords, pairs);
  const System system = read_system(as_flags(question.keywords)["system"],
                                    as_flags(question.keywords), question.settings);
  const Tco cost = tco(system);
  py::dict lines;
  py::dict working;
  for (const CostLine& line : cost.lines) {
    lines[to_python(line.name)] = hourly(line.per_gpu);
    working[to_python(line.name)] = to_python(line.working);
  }
  py::dict sources;
  for (const auto& [key, source] : system.costs.sources)
    sources[to_python(key)] = to_python(source);

  const std::optional<RentalComparison>& renting = cost.renting;
  py::dict answer;
  answer["system"] = to_python(system.name);
  answer["owner"] = to_python(system.costs.owner);
  answer["usd_per_gpu_hour"] = hourly(cost.per_gpu);
  answer["lines"] = lines;
  answer["working"] = working;
  answer["capital_usd_per_gpu"] = or_none(cost.capital, usd);
  answer["rental_usd_per_gpu_hour"] = or_none(system.costs.rental, hourly);
  answer["break_even_utilisation"] = renting ? number(renting->break_even_utilisation) : py::none();
  answer["payback_days"] = renting ? or_none(renting->payback, days) : py::none();
  answer["price_estimated"] = cost.price_estimated;
  answer["rental_estimated"] = !system.costs.rental_inherited_from.empty();
  answer["owner_flips"] = flips_list(question, {.systems = {system}},
                                     {{.system = system.name, .rental = system.costs.rental}});
  answer["assumptions"] = py::tuple(list_of(cost.assumptions));
  answer["sources"] = sources;
  return answer;
}

py::dict run_hardware(const py::dict& keywords, const py::list& pairs) {
  const ScenarioFile question = read_question(keywords, pairs);
  const Field options = as_flags(question.keywords);
  const Settings& settings = question.settings;
  const std::vector<System> systems = read_systems(options, settings);
  const std::optional<Field> named = options.find("baseline");
  const System baseline = named ? read_system(*named, options, settings) : systems.front();
  const Arithmetic precision =
      if_given(options, "precision", [](const Field& field) {
        return folded(field.text()) == "fp16"
                   ? Arithmetic::bf16
                   : static_cast<Arithmetic>(field.choice(arithmetic_names));
      }).value_or(Arithmetic::bf16);

  py::list rows;
  for (const HardwareRow& row : hardware(systems, baseline, precision)) {
    py::dict figures("system"_a = to_python(row.system), "price_estimated"_a = row.price_estimated);
    for (const auto& [name, figure] : row.figures) {
      figures[to_python(name)] = or_none(figure.value, number);
      figures[to_python(name + "_ratio")] = or_none(figure.ratio, number);
    }
    rows.append(figures);
  }
  return py::dict("baseline"_a = to_python(baseline.name), "precision"_a = to_string(precision),
                  "rows"_a = rows);
}

Need read_need(const Field& options) {
  Need need{.budget = if_given(
                options, "budget",
                [](const Field& field) { return field.large_number(any_finite) * dollar / month; }),
            .power_cap = amount_at<Power>(options, "power_cap"),
            .headroom = share_at(options, "headroom").value_or(0),
            .p99 = {.ttft = amount_at<Time>(options, "p99_ttft"),
                    .tpot = amount_at<Time>(options, "p99_tpot")}};
  if (const auto rate = number_at(options, "requests_per_s", any_finite))
    need.requests_per_s = {*rate};
  if (const auto profile = options.find("profile")) {
    if (!need.requests_per_s.empty())
      profile->refuse("give this or --requests-per-s, but not both");
    for (const Field& rate : profile->items()) need.requests_per_s.push_back(rate.number({0, 1e9}));
  }
  return need;
}

py::dict fleet_dict(const Fleet& fleet, const Need& need) {
  py::dict dict("point"_a = to_python(fleet.point), "servers"_a = fleet.servers,
                "gpus"_a = fleet.gpus, "peak_requests_per_s"_a = fleet.requests_per_s);
  dict["kw"] = or_none(fleet.power, kw);
  dict["capital_usd"] = or_none(fleet.capital, usd);
  dict["usd_per_month"] = or_none(fleet.cost, monthly);
  dict["usd_per_m_output_tokens"] = or_none(fleet.cost_per_m_output_tokens, usd);
  for (const auto& [name, other] :
       {std::pair("rental", fleet.renting), std::pair("api", fleet.api)}) {
    dict[to_python(std::string(name) + "_usd_per_month")] =
        other ? monthly(other->cost) : py::none();
    dict[to_python(std::string(name) + "_break_even_utilisation")] =
        other ? or_none(other->break_even_utilisation, number) : py::none();
  }
  dict["rental_estimated"] = fleet.renting && fleet.renting->price_estimated;
  dict["replay"] = py::none();
  if (fleet.replay) {
    const py::dict replayed = to_python(*fleet.replay, need.p99);
    replayed["offered_requests_per_s"] = fleet.requests_per_s * (1 + need.headroom);
    dict["replay"] = replayed;
  }
  return dict;
}

Offer offer_of(const Fleet& fleet) {
  const auto cost = [](const std::optional<Alternative>& other) {
    return other ? std::optional(other->cost) : std::nullopt;
  };
  return {.system = fleet.point.system,
          .gpus = fleet.gpus,
          .work = fleet.requests_per_s,
          .sized = true,
          .rental = cost(fleet.renting),
          .api = cost(fleet.api)};
}

py::dict run_plan(const py::dict& keywords, const py::list& pairs, const py::object& report,
                  const py::object& trace) {
  const ScenarioFile question = read_question(keywords, pairs);
  const ServingScenario scenario =
      read_serving_scenario(as_flags(question.keywords), question.settings);
  Need need = read_need(as_flags(question.keywords));
  if (!trace.is_none()) need.trace = read_trace(trace);
  const Progress progress = read_progress(report);
  const Plan found =
      without_gil([&] { return plan(scenario.job, scenario.search, need, progress); });
  py::list fleets;
  std::vector<Offer> offers;
  for (const Fleet& fleet : found.fleets) {
    fleets.append(fleet_dict(fleet, need));
    offers.push_back(offer_of(fleet));
  }
  return with_job(
      py::dict("fleets"_a = fleets, "infeasible"_a = list_of(found.infeasible),
               "owner_flips"_a = flips_list(question, holdings_in(scenario.search), offers),
               "assumptions"_a = py::tuple(list_of(found.assumptions)),
               **terms_dict(scenario.search, found.max_ttft, found.min_tok_s_per_user)),
      scenario.job);
}

py::dict run_sensitivity(const py::dict& keywords, const py::list& pairs,
                         const py::object& report) {
  const ScenarioFile question = read_question(keywords, pairs);
  const ServingScenario scenario =
      read_serving_scenario(as_flags(question.keywords), question.settings);
  const double change = share_at(as_flags(question.keywords), "change").value_or(usual_change);
  const Progress progress = read_progress(report);
  const Outcome<Sensitivity> outcome =
      without_gil([&] { return sensitivity(scenario.job, scenario.search, change, progress); });
  if (const auto* infeasible = std::get_if<Infeasible>(&outcome))
    return with_job(
        py::dict("point"_a = py::none(), "infeasible"_a = list_of(std::array{*infeasible})),
        scenario.job);

  const auto& found = std::get<Sensitivity>(outcome);
  py::list swings;
  for (const Swing& swing : found.swings) {
    swings.append(py::dict("input"_a = swing.input,
                           "lowered_usd_per_m_output_tokens"_a = or_none(swing.lowered, usd),
                           "raised_usd_per_m_output_tokens"_a = or_none(swing.raised, usd)));
  }
  py::list ties;
  for (const Tie& tie : found.ties) {
    ties.append(py::dict("point"_a = to_python(tie.point),
                         "usd_per_gpu_hour"_a = hourly(tie.per_gpu),
                         "server_usd"_a = or_none(tie.server, usd)));
  }
  return with_job(
      py::dict("point"_a = to_python(found.point), "change"_a = change, "swings"_a = swings,
               "ties"_a = ties, "infeasible"_a = list_of(found.infeasible),
               "assumptions"_a = py::tuple(list_of(found.assumptions)),
               **terms_dict(scenario.search, scenario.search.ttft_limit(),
                            scenario.search.min_tok_s_per_user)),
      scenario.job);
}

}  // namespace

void define_money_functions(py::module_& module) {
  module.def("frontier_terms", run_frontier_terms, "keywords"_a, "settings"_a, "points"_a);
  module.def("tco", run_tco, "keywords"_a, "settings"_a);
  module.def("hardware", run_hardware, "keywords"_a, "settings"_a);
  module.def("plan", run_plan, "keywords"_a, "settings"_a, "progress"_a, "trace"_a = py::none());
  module.def("sensitivity", run_sensitivity, "keywords"_a, "settings"_a, "progress"_a);
  module.def("owner_names", [] { return list_of(owner_names()); });
}

}  // namespace llmsim::bindings
