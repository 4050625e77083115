#pragma once

#include "llmsim/catalogue.hpp"
#include "llmsim/costs.hpp"
#include "yaml/fields.hpp"

namespace llmsim {

/// Lays keys of a price or an owner over others. A new figure drops those that it rivals, such as a
/// list price for a price paid, and the source and date that described them.
void overlay_costs(YamlNode& costs, const YamlNode& top);

/// A system's own keys with an owner's defaults and the `costs.` settings, as one document. An
/// owner that a setting names overrides the system's keys; any other lies beneath them.
[[nodiscard]] YamlNode settled_costs(const YamlNode& own, const Settings& settings);

/// A server is a node unless the keys say otherwise. check(Costs) holds the ranges.
[[nodiscard]] Costs read_costs(const Field& field, int gpus_per_node);

/// Throws FieldError, with the key of a costs file.
void check(const Costs& costs);

}  // namespace llmsim
