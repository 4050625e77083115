#include "specs/costs_file.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "specs/checker.hpp"
#include "yaml/keywords.hpp"
#include "yaml/lookup.hpp"
#include "yaml/settings.hpp"

namespace llmsim {
namespace {

constexpr const char* default_owner = "hyperscaler";

constexpr EnergyPrice per_kwh = dollar / (kilowatt * hour);
constexpr EnergyPrice per_kw_month = dollar / (kilowatt * month);
constexpr EnergyPrice per_kw_year = dollar / (kilowatt * year);
constexpr PowerPrice per_watt = dollar / watt;

/// A key, and those that no longer hold once it is set.
struct Rivalry {
  std::string_view key;
  std::vector<std::string_view> ousted;
};

void drop_cost_key(YamlNode& costs, std::string_view key) {
  costs.erase(key);
  if (costs.find("sources") != nullptr) costs.child("sources").erase(key);
}

YamlNode owner_keys(const Field& reference) {
  YamlNode keys;
  const std::vector<Layer> layers = load_layers(Shelf::owners, reference, {});
  for (const Layer& layer : layers) overlay_costs(keys, layer.document);
  keys.child("owner") = {
      .kind = YamlNode::Kind::scalar, .key = "owner", .text = layers.back().name};
  return keys;
}

std::optional<Money> price_paid(const Field& field) {
  const auto paid = number_at(field, "server_usd", any_finite);
  const auto listed = number_at(field, "list_usd", {0, 1e12});
  const double discount = field["discount"].share({0, 0.99});
  if (paid && listed) field["list_usd"].refuse("give this or server_usd, the price paid, not both");
  if (paid) return *paid * dollar;
  return listed ? std::optional(*listed * (1 - discount) * dollar) : std::nullopt;
}

}  // namespace

void overlay_costs(YamlNode& costs, const YamlNode& top) {
  static const std::vector<Rivalry> rivalries{
      {"usd_per_gpu_hour", {"date"}},
      {"server_usd", {"usd_per_gpu_hour", "list_usd", "date", "estimate", "usual_discount"}},
      {"list_usd", {"usd_per_gpu_hour", "server_usd", "date", "estimate", "usual_discount"}},
      {"rents", {"usd_per_gpu_hour"}},
      {"colocation_usd_per_kw_month", {"facility_usd_per_w", "land_usd_per_w"}},
      {"facility_usd_per_w", {"colocation_usd_per_kw_month"}}};
  for (const YamlNode& key : top.children) {
    if (key.key == "sources") continue;
    const auto rivalry = std::ranges::find(rivalries, key.key, &Rivalry::key);
    if (rivalry != rivalries.end() && key.kind != YamlNode::Kind::null) {
      for (const std::string_view ousted : rivalry->ousted) drop_cost_key(costs, ousted);
    }
    drop_cost_key(costs, key.key);
  }
  overlay(costs, top);
}

YamlNode settled_costs(const YamlNode& own, const Settings& settings) {
  YamlNode changes{.kind = YamlNode::Kind::map};
  for (const Setting& setting : settings_under("costs", settings)) apply_setting(changes, setting);
  YamlNode system = own;
  system.kind = YamlNode::Kind::map;
  const std::optional<Field> chosen = Field(changes, "costs").find("owner");
  const YamlNode usual{.kind = YamlNode::Kind::scalar, .text = default_owner};
  const YamlNode owner = owner_keys(
      chosen.value_or(Field(system, "costs").find("owner").value_or(Field(usual, "costs.owner"))));
  const bool owner_on_top = chosen.has_value();
  changes.erase("owner");
  system.erase("owner");

  YamlNode costs = load_layers(Shelf::prices, "_any").front().document;
  overlay_costs(costs, owner_on_top ? system : owner);
  overlay_costs(costs, owner_on_top ? owner : system);
  overlay_costs(costs, changes);
  const bool usual_share = costs.child("discount").origin.starts_with("hardware/owners/");
  if (usual_share && !flag_at({costs, "costs"}, "usual_discount").value_or(true)) {
    costs.child("discount").text = "0";
    costs.child("sources").erase("discount");
  }
  if (const auto discount = Field(changes, "costs").find("discount");
      discount && Field(costs, "costs").find("server_usd"))
    discount->refuse("applies only to list_usd, and this system has server_usd, the price paid");
  return costs;
}

Costs read_costs(const Field& field, int gpus_per_node) {
  field.expect_keys({"owner",
                     "usd_per_gpu_hour",
                     "rental_usd_per_gpu_hour",
                     "rents",
                     "server_gpus",
                     "server_usd",
                     "list_usd",
                     "discount",
                     "usual_discount",
                     "network_usd_per_gpu",
                     "storage_usd_per_gpu",
                     "life",
                     "residual_value",
                     "cost_of_capital",
                     "payments_per_year",
                     "host_power",
                     "load",
                     "pue",
                     "electricity_usd_per_kwh",
                     "grid_g_per_kwh",
                     "colocation_usd_per_kw_month",
                     "facility_usd_per_w",
                     "land_usd_per_w",
                     "facility_life",
                     "maintenance",
                     "staff_usd_per_kw_year",
                     "utilisation",
                     "date",
                     "estimate",
                     "sources"});
  const auto required = [&](std::string_view key) { return field[key].number(any_finite); };
  const auto or_zero = [&](std::string_view key) {
    return number_at(field, key, any_finite).value_or(0);
  };
  const auto hourly = [&](std::string_view key) {
    return if_given(field, key,
                    [](const Field& rate) { return rate.number(any_finite) * dollar / hour; });
  };
  Costs costs{.owner = field["owner"].text(),
              .per_gpu = hourly("usd_per_gpu_hour"),
              .rental = hourly("rental_usd_per_gpu_hour"),
              .rents = flag_at(field, "rents").value_or(false),
              .server_gpus = count_at(field, "server_gpus").value_or(gpus_per_node),
              .server = price_paid(field),
              .network = required("network_usd_per_gpu") * dollar,
              .storage = required("storage_usd_per_gpu") * dollar,
              .life = field["life"].quantity<Time>(any_finite),
              .residual_value = field["residual_value"].share({0, 1}),
              .cost_of_capital = field["cost_of_capital"].share({0, 0.9}),
              .payments_per_year = field["payments_per_year"].integer(),
              .host_power = field["host_power"].quantity<Power>(any_finite),
              .load = field["load"].share({0, 1}),
              .pue = required("pue"),
              .electricity = required("electricity_usd_per_kwh") * per_kwh,
              .grid_g_per_kwh = required("grid_g_per_kwh"),
              .colocation = or_zero("colocation_usd_per_kw_month") * per_kw_month,
              .facility = or_zero("facility_usd_per_w") * per_watt,
              .land = or_zero("land_usd_per_w") * per_watt,
              .facility_life = field["facility_life"].quantity<Time>(any_finite),
              .maintenance = field["maintenance"].share({0, 0.9}),
              .staff = required("staff_usd_per_kw_year") * per_kw_year,
              .utilisation = field["utilisation"].share({0.001, 1}),
              .date = text_at(field, "date").value_or(""),
              .estimate = text_at(field, "estimate").value_or("")};
  if (const auto sources = field.find("sources")) {
    for (const YamlNode& note : sources->node().children)
      costs.sources[note.key] = (*sources)[note.key].text();
  }
  return costs;
}

void check(const Costs& costs) {
  const Checker fields("costs");
  const auto priced = [&]<typename Amount>(std::string_view key, std::optional<Amount> amount,
                                           Amount unit, double most) {
    if (amount) fields.within(key, amount->in(unit), {0, most});
  };
  const auto always = [&]<typename Amount>(std::string_view key, Amount amount, Amount unit,
                                           double most) {
    priced(key, std::optional(amount), unit, most);
  };
  priced("usd_per_gpu_hour", costs.per_gpu, dollar / hour, 1e6);
  priced("rental_usd_per_gpu_hour", costs.rental, dollar / hour, 1e6);
  priced("server_usd", costs.server, dollar, 1e12);
  always("network_usd_per_gpu", costs.network, dollar, 1e9);
  always("storage_usd_per_gpu", costs.storage, dollar, 1e9);
  always("electricity_usd_per_kwh", costs.electricity, per_kwh, 2);
  always("colocation_usd_per_kw_month", costs.colocation, per_kw_month, 1e5);
  always("facility_usd_per_w", costs.facility, per_watt, 1e3);
  always("land_usd_per_w", costs.land, per_watt, 1e3);
  always("staff_usd_per_kw_year", costs.staff, per_kw_year, 1e6);
  fields.within("server_gpus", costs.server_gpus, {1, 1 << 20});
  constexpr Range lifetime{(30 * day).base_units(), (100 * year).base_units()};
  fields.within("life", costs.life, lifetime);
  fields.within("facility_life", costs.facility_life, lifetime);
  fields.within("residual_value", costs.residual_value, {0, 1});
  fields.within("cost_of_capital", costs.cost_of_capital, {0, 0.9});
  fields.within("payments_per_year", costs.payments_per_year, {1, 365});
  fields.within("host_power", costs.host_power, {0, 1e6});
  fields.within("load", costs.load, {0, 1});
  fields.within("pue", costs.pue, {1, 5});
  fields.within("grid_g_per_kwh", costs.grid_g_per_kwh, {0, 2000});
  fields.within("maintenance", costs.maintenance, {0, 0.9});
  fields.within("utilisation", costs.utilisation, {0.001, 1});
}

}  // namespace llmsim
