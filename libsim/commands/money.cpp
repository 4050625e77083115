#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "commands/call.hpp"
#include "economics/ownership.hpp"
#include "serving/explain.hpp"
#include "yaml/references.hpp"

namespace llmsim {
namespace {

Offer offer_of(const Fleet& fleet) {
  const auto cost = [](const std::optional<Alternative>& other) {
    return other ? std::optional(other->cost) : std::nullopt;
  };
  return {.system = fleet.point.system,
          .gpus = fleet.gpus,
          .work = fleet.requests_per_s,
          .sized = true,
          .rental = cost(fleet.renting),
          .api = cost(fleet.api),
          .draw = fleet.gpu_power};
}

FleetAnswer fleet_answer(const Fleet& fleet, const Job& job, const Need& need) {
  if (!fleet.replay) return {fleet};
  return {fleet, ReplayAnswer{.model = job.model.name,
                              .system = fleet.point.system,
                              .gpus = fleet.point.gpus,
                              .offered = fleet.requests_per_s * (1 + need.headroom),
                              .limits = need.p99,
                              .found = *fleet.replay}};
}

/// Plans for each SYSTEM=N of the keyword `have`. Without a load, those plans are the answer.
void add_owned(PlanAnswer& answer, const Call& call, const ServingScenario& asked,
               const Need& need) {
  const Field have = call.flags()["have"];
  if (need.budget || need.power_cap) have.refuse("give this, or --budget and --power-cap");
  for (const Field& item : have.items()) {
    const std::string text = item.text();
    const std::size_t sign = text.rfind('=');
    if (sign == std::string::npos)
      have.refuse(in_quotes(text) + " is not SYSTEM=N; write it as in h200-sxm=64");
    YamlNode part = item.node();
    part.text = anchored(Shelf::systems, std::string(trimmed(text.substr(0, sign))), ".");
    const System system = read_system({part, "--have"}, call.flags(), call.settings());
    const std::string reference = std::exchange(part.text, text.substr(sign + 1));
    const int gpus = Field(part, "--have").integer(1, 1 << 20);
    if (std::ranges::count(answer.have, system.name, &OwnedGpus::system) > 0)
      have.refuse(system.name + " is given twice; add up its GPUs");
    const Plan own = plan_owned(asked.job, asked.search, need, system, gpus, call.progress);
    answer.have.push_back(
        {system.name, gpus, own.fleets.empty() ? 0 : own.fleets[0].requests_per_s});
    if (!need.requests_per_s.empty()) continue;
    if (std::ranges::count(asked.search.systems, system.name, &System::name) == 0)
      have.refuse(in_quotes(reference) + " is not in --system; add it there, or give a load");
    Plan& all = answer.found;
    std::ranges::copy(own.fleets, std::back_inserter(all.fleets));
    std::ranges::copy(own.infeasible, std::back_inserter(all.infeasible));
    merge(all.assumptions, own.assumptions);
    all.max_ttft = own.max_ttft;
    all.min_tok_s_per_user = own.min_tok_s_per_user;
    std::ranges::stable_sort(all.fleets, std::greater{}, &Fleet::requests_per_s);
    answer.capped = true;
  }
  if (answer.capped) return;
  answer.additions =
      additions_to(answer.have, answer.found, asked.job, asked.search, need, call.progress);
}

}  // namespace

Reply run_plan(const Call& call) {
  const auto [job, search] = read_serving_scenario(call.flags(), call.settings());
  Need need = read_need(call.flags());
  need.trace = call.trace;
  PlanAnswer answer{.subject = subject_of(job), .capped = need.budget || need.power_cap};
  const bool owns = call.flags().find("have").has_value();
  if (!owns || !need.requests_per_s.empty()) answer.found = plan(job, search, need, call.progress);
  if (owns) add_owned(answer, call, {job, search}, need);
  std::vector<Offer> offers;
  for (const Fleet& fleet : answer.found.fleets) {
    answer.fleets.push_back(fleet_answer(fleet, job, need));
    offers.push_back(offer_of(fleet));
  }
  if (!offers.empty()) {
    const Point& point = answer.found.fleets.front().point;
    Deployment best = deployment_of(point, search);
    best.requests_per_s = point.requests_per_s;
    answer.cache = cache_outlook(job, best);
  }
  answer.terms = {answer.found.max_ttft, answer.found.min_tok_s_per_user, terms_of(search).owner,
                  flips_of(call, {.systems = search.systems}, offers)};
  return {.result = offers.empty() ? Datum{} : datum(answer),
          .warnings = warnings_of(job),
          .infeasible = answer.found.infeasible,
          .references = references_of(call, search.systems)};
}

Reply run_tco(const Call& call) {
  const System system = read_system(call.flags()["system"], call.flags(), call.settings());
  const Offer offer{.system = system.name, .rental = system.costs.rental};
  return {datum(TcoAnswer{system, tco(system), flips_of(call, {.systems = {system}}, {offer})})};
}

Reply run_hardware(const Call& call) {
  const Field flags = call.flags();
  const std::vector<System> systems = read_systems(flags, call.settings());
  const std::optional<Field> named = flags.find("baseline");
  const System baseline = named ? read_system(*named, flags, call.settings()) : systems.front();
  HardwareAnswer answer{baseline.name, price_is_estimated(baseline)};
  if (folded(text_at(flags, "precision").value_or("fp16")) != "fp16")
    answer.precision = read_as<Arithmetic>(flags["precision"], {});
  answer.rows = hardware(systems, baseline, answer.precision);
  return {datum(answer)};
}

Reply run_sensitivity(const Call& call) {
  const auto [job, search] = read_serving_scenario(call.flags(), call.settings());
  SensitivityAnswer answer{.subject = subject_of(job),
                           .change = share_at(call.flags(), "change").value_or(usual_change),
                           .terms = terms_of(search)};
  const Outcome<Sensitivity> outcome = sensitivity(job, search, answer.change, call.progress);
  if (const auto* why = std::get_if<Infeasible>(&outcome))
    return {.warnings = warnings_of(job), .infeasible = {*why}};
  answer.found = std::get<Sensitivity>(outcome);
  for (const Swing& swing : answer.found.swings)
    answer.swings.push_back({swing, answer.found.point.economics.price_estimated});
  for (const Tie& tie : answer.found.ties)
    answer.ties.push_back(
        {tie, fleet_cost(*std::ranges::find(search.systems, tie.point.system, &System::name), 1,
                         tie.point.economics.gpu_power)});
  return {.result = datum(answer),
          .warnings = warnings_of(job),
          .infeasible = answer.found.infeasible,
          .references = references_of(call, search.systems)};
}

}  // namespace llmsim
