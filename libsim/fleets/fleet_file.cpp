#include "fleets/fleet_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/disk.hpp"
#include "base/text.hpp"
#include "economics/ownership.hpp"
#include "huggingface/unread.hpp"
#include "llmsim/error.hpp"
#include "options/options.hpp"
#include "options/training_options.hpp"
#include "yaml/keys.hpp"
#include "yaml/lookup.hpp"
#include "yaml/references.hpp"
#include "yaml/settings.hpp"
#include "yaml/writer.hpp"

namespace llmsim {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string_view>;

constexpr int most_months = 120;
constexpr int most_gpus = 10'000'000;
constexpr std::size_t most_entries = 100;
constexpr Range a_fall{0, 0.9};

Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

/// What may be said of all systems at the top of a file, or of one under `supply`.
Keys term_keys() {
  return {
      "buy", "rent", "lead_months", "yearly_price_fall", "reserved_discount", "reserved_months"};
}

std::vector<Field> one_or_more(const Field& field) {
  return field.node().kind == YamlNode::Kind::list ? field.items() : std::vector{field};
}

/// The entries of an optional map whose keys are names.
std::vector<Field> named_entries(const Field& root, std::string_view key) {
  const std::optional<Field> map = root.find(key);
  if (!map) return {};
  if (map->node().kind != YamlNode::Kind::map) map->refuse("must map names to their entries");
  if (map->node().children.size() > most_entries)
    map->refuse(fmt::format("has more than {} entries", most_entries));
  std::vector<Field> entries;
  for (const YamlNode& child : map->node().children) entries.push_back((*map)[child.key]);
  return entries;
}

/// Those of an entry's `set` and `ignore_key`.
Settings settings_in(const Field& entry, const fs::path& folder) {
  YamlNode changes{.kind = YamlNode::Kind::map};
  if (const auto set = entry.find("set")) changes.children.push_back(set->node());
  Settings settings = as_settings(changes, folder);
  if (const auto keys = entry.find("ignore_key")) {
    const std::vector<Field> items = one_or_more(*keys);
    settings.push_back({ignore_keys_path, yaml_string(std::views::transform(items, &Field::text))});
  }
  return settings;
}

Settings joined(Settings first, const Settings& then) {
  first.insert(first.end(), then.begin(), then.end());
  return first;
}

/// The name that a reference loads as, so that `h200` and `h200-sxm` are one system.
std::string system_name(const Field& where, const std::string& reference) {
  try {
    return load_system(reference, {}).name;
  } catch (const InputError& error) {
    where.refuse(error.what());
  }
}

void read_terms(SystemSupply& supply, const Field& terms) {
  const auto set = [&](auto& member, std::string_view key, const auto& read) {
    member = if_given(terms, key, read).value_or(member);
  };
  const auto months = [](int least) {
    return [least](const Field& field) { return field.integer(least, most_months); };
  };
  supply.buy = flag_at(terms, "buy").value_or(supply.buy);
  supply.rent = flag_at(terms, "rent").value_or(supply.rent);
  set(supply.lead_months, "lead_months", months(0));
  set(supply.reserved_months, "reserved_months", months(1));
  set(supply.yearly_price_fall, "yearly_price_fall",
      [](const Field& field) { return field.share(a_fall); });
  const std::optional<double> discount = share_at(terms, "reserved_discount");
  if (discount && supply.system.costs.rental)
    supply.reserved = (1 - *discount) * *supply.system.costs.rental;
}

void read_own_terms(SystemSupply& supply, const Field& terms) {
  terms.expect_keys(term_keys() +
                    Keys{"available", "reserved_usd_per_gpu_hour", "max_rented_gpus", "set"});
  read_terms(supply, terms);
  if (const auto first = terms.find("available"))
    supply.available = first->integer(1, most_months) - 1;
  if (const auto price = number_at(terms, "reserved_usd_per_gpu_hour", {1e-3, 1e4}))
    supply.reserved = *price * dollar / hour;
  if (const auto most = terms.find("max_rented_gpus"))
    supply.max_rented_gpus = most->integer(0, most_gpus);
}

HeldLot read_lot(const Field& field, const System& system) {
  if (field.node().kind != YamlNode::Kind::map) return {.gpus = field.integer(0, most_gpus)};
  field.expect_keys({"gpus", "age_months", "retire_early"});
  HeldLot lot{.gpus = field["gpus"].integer(0, most_gpus),
              .age_months = count_at(field, "age_months", 0).value_or(0),
              .retire_early = flag_at(field, "retire_early").value_or(false)};
  if ((lot.age_months + 0.5) * month >= system.costs.life) {
    field["age_months"].refuse(
        fmt::format("is past a life of {:.0f} months; leave these GPUs out, or set costs.life",
                    system.costs.life.in(month)));
  }
  return lot;
}

/// The systems that may be bought or rented, and then those that are only held.
std::vector<SystemSupply> read_supply(const Field& root, const fs::path& folder,
                                      const Settings& outer) {
  Settings common = settings_in(root, folder);
  if (const auto owner = root.find("owner")) {
    static_cast<void>(load_layers(Shelf::owners, *owner, folder));  // Its errors name the line.
    common.insert(common.begin(),
                  {"costs.owner", yaml_string(anchored(Shelf::owners, owner->text(), folder))});
  }
  std::vector<SystemSupply> all;
  std::vector<std::string> names;
  const auto place_of = [&](const Field& where, const std::string& written) {
    const std::string reference = anchored(Shelf::systems, written, folder);
    const std::string name = system_name(where, reference);
    if (std::ranges::count(names, name) == 0) {
      names.push_back(name);
      all.push_back({.reference = reference});
    }
    return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  };
  for (const Field& item : one_or_more(root["systems"])) {
    const std::size_t before = all.size();
    if (place_of(item, item.text()) < before) item.refuse("is listed twice");
  }
  const std::size_t offered = all.size();
  if (offered == 0 || offered > most_entries)
    root["systems"].refuse(fmt::format("name from 1 to {} systems", most_entries));
  for (const Field& held : named_entries(root, "have")) place_of(held, held.node().key);

  std::vector<std::optional<Field>> terms(all.size());
  for (const Field& entry : named_entries(root, "supply")) {
    const std::size_t i = place_of(entry, entry.node().key);
    if (i >= terms.size()) entry.refuse("is not under systems or have; add it there");
    if (terms[i]) entry.refuse("is listed twice");
    terms[i] = entry;
  }
  for (std::size_t i = 0; i < all.size(); ++i) {
    SystemSupply& supply = all[i];
    const std::optional<Field>& own = terms[i];
    supply.settings = joined(joined(common, own ? settings_in(*own, folder) : Settings{}), outer);
    supply.system = load_system(supply.reference, supply.settings);
    read_terms(supply, root);
    if (own) read_own_terms(supply, *own);
    if (i >= offered) supply.buy = supply.rent = false;
  }
  for (const Field& held : named_entries(root, "have")) {
    SystemSupply& supply = all[place_of(held, held.node().key)];
    if (held.node().children.size() > most_entries)
      held.refuse(fmt::format("has more than {} lots; add up those of one age", most_entries));
    for (const Field& lot : one_or_more(held)) supply.have.push_back(read_lot(lot, supply.system));
  }
  return all;
}

FleetTask read_task(const Field& entry, std::string_view section, const Keys& shared,
                    const Keys& own, const fs::path& folder) {
  const Keys changes{"set", "ignore_key", "title"};
  entry.expect_keys(shared + own + changes + Keys{"scenario"});
  const std::string& name = entry.node().key;
  if (trimmed(name).empty()) entry.refuse("needs a name");
  FleetTask task{
      .name = name, .path = fmt::format("{}.{}", section, one_line(name)), .own = entry.node()};
  YamlNode keywords = entry.node();
  for (const std::string_view key : own + changes) keywords.erase(key);
  rewrite_references(keywords, anchored, folder);
  task.file = with_scenario(std::move(keywords), settings_in(entry, folder));
  task.file.folders.push_back(folder.string());
  for (const char* key : {"owner", "budget", "power_cap"}) {
    if (const auto field = task.options().find(key))
      field->refuse("is for the whole fleet; its keys are owner, capital_per_year and power_cap");
  }
  for (const Setting& setting : task.file.settings) {
    if (setting.path.starts_with("costs."))
      entry.refuse(one_line(setting.path) + " is for the whole fleet; set it under supply");
  }
  return task;
}

FleetTask read_service(const Field& entry, const fs::path& folder) {
  FleetTask task =
      read_task(entry, "services",
                stored_keys(system_rows(), tier_rows(), job_rows(), search_rows(), need_rows()) +
                    Keys{"trace", "time_unit", "hash_block_size"},
                {"monthly_growth", "forecast", "demand_error"}, folder);
  for (const char* key : {"dp", "prefill_dp", "concurrency", "prefill_system"}) {
    if (const auto field = task.options().find(key))
      field->refuse("a fleet chooses its workers and their systems itself; leave this out");
  }
  if (const auto profile = entry.find("profile");
      profile && profile->node().kind == YamlNode::Kind::scalar)
    task.file.keywords.child("profile").text = (folder / profile->text()).string();
  return task;
}

/// One value for all years, or a list with one for each.
template <typename Read>
auto by_year(const Field& root, std::string_view key, int months, const Read& read) {
  std::vector<decltype(read(root))> values;
  const std::optional<Field> field = root.find(key);
  if (!field) return values;
  const auto years = static_cast<std::size_t>((months + 11) / 12);
  for (const Field& item : one_or_more(*field)) values.push_back(read(item));
  if (field->node().kind == YamlNode::Kind::list && values.size() < years) {
    field->refuse(fmt::format("lists {} of the plan's {} years; give one for each, or one for all",
                              values.size(), years));
  }
  values.resize(years, values.front());
  return values;
}

}  // namespace

YamlNode fleet_document(const std::string& path, const std::optional<std::string>& text) {
  constexpr std::size_t most_bytes = 4U << 20U;
  const std::string name = one_line(path);
  if (!text && entry_at(path) == DiskEntry::absent) throw InputError(name + ": no such file");
  if (!text && entry_at(path) == DiskEntry::folder)
    throw InputError(name + ": is a folder; expected a file");
  YamlNode document = parse_document(text ? *text : read_bytes(path, most_bytes), name);
  check_key_counts(document);
  const Keys of_names{"services", "training", "have", "supply"};
  for (YamlNode& section : document.children) {
    if (document.find(plain_key(section.key)) == nullptr) section.key = plain_key(section.key);
    if (std::ranges::count(of_names, section.key) == 0) {
      respell_keys(section);
    } else {
      std::ranges::for_each(section.children, respell_keys);
    }
  }
  return document;
}

FleetFile read_fleet_file(YamlNode document, const fs::path& path, const Settings& settings) {
  check_version(document);
  Settings outer;
  for (const Setting& setting : settings) {
    if (setting.path.starts_with("fleet.")) {
      apply_setting(document, setting);
    } else {
      outer.push_back(setting);
    }
  }
  const Field root(document, "");
  root.expect_keys(Keys{"version", "title", "months", "systems", "owner", "have", "supply",
                        "services", "training", "power_cap", "capital_per_year", "periods",
                        "demand_error", "set"} +
                   term_keys());
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  FleetFile fleet{.title = text_at(root, "title").value_or(path.stem().string()),
                  .months = root["months"].integer(1, most_months),
                  .supply = read_supply(root, folder, outer)};
  if (const auto periods = root.find("periods")) fleet.periods = periods->integer(1, 48);
  fleet.demand_error = share_at(root, "demand_error").value_or(fleet.demand_error);
  fleet.api_yearly_price_fall = share_at(root, "yearly_price_fall").value_or(0);
  fleet.power_cap = by_year(root, "power_cap", fleet.months,
                            [](const Field& it) { return it.quantity<Power>({0, 1e12}); });
  fleet.capital_per_year = by_year(root, "capital_per_year", fleet.months, [](const Field& it) {
    return it.large_number({0, 1e13}) * dollar;
  });
  for (const SystemSupply& supply : fleet.supply) {
    if (fleet.power_cap.empty() || rated_power(supply.system, 1)) continue;
    root["power_cap"].refuse(supply.system.name + " has no known TDP; set gpu.tdp under supply");
  }
  for (const Field& entry : named_entries(root, "services"))
    fleet.services.push_back(read_service(entry, folder));
  for (const Field& entry : named_entries(root, "training")) {
    fleet.runs.push_back(read_task(
        entry, "training", stored_keys(system_rows(), training_job_rows(), training_search_rows()),
        {"start", "deadline"}, folder));
    if (std::ranges::count(fleet.services, entry.node().key, &FleetTask::name) > 0)
      entry.refuse("has the name of a service; give it another");
  }
  if (fleet.services.empty() && fleet.runs.empty())
    root.refuse("has nothing to plan for; give services, training or both");
  return fleet;
}

std::optional<ScenarioFile> task_on(const FleetTask& task, const FleetFile& fleet,
                                    const SystemSupply& supply) {
  if (const auto wanted = task.options().find("system")) {
    bool named = false;
    for (const Field& item : one_or_more(*wanted)) {
      const std::string name = system_name(item, item.text());
      const auto is_it = [&](const SystemSupply& it) { return it.system.name == name; };
      if (std::ranges::none_of(fleet.supply, is_it))
        item.refuse(in_quotes(name) + " is not under systems or have; add it there");
      named = named || is_it(supply);
    }
    if (!named) return std::nullopt;
  }
  ScenarioFile file = task.file;
  file.keywords.child("system") = {
      .kind = YamlNode::Kind::scalar, .key = "system", .text = supply.reference};
  file.settings = joined(supply.settings, task.file.settings);
  return file;
}

}  // namespace llmsim
