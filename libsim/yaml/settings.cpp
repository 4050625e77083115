#include "yaml/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "llmsim/error.hpp"

namespace llmsim {
namespace {

constexpr auto roots =
    std::to_array<std::string_view>({"gpu", "system", "costs", "model", "engine"});
constexpr std::size_t max_steps = 16;

using Steps = std::span<const std::string_view>;

std::string origin_of(const Setting& setting) { return "--set " + one_line(setting.path); }

[[noreturn]] void refuse(const Setting& setting, std::string_view problem) {
  throw InputError(fmt::format("{}: {}", origin_of(setting), problem));
}

std::vector<std::string_view> split_path(const Setting& setting) {
  const std::string_view path = setting.path;
  std::vector<std::string_view> steps;
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find('.', start), path.size());
    steps.push_back(trimmed(path.substr(start, end - start)));
    start = end + 1;
  }
  if (steps.size() < 2 || steps.size() > max_steps ||
      std::ranges::any_of(steps, &std::string_view::empty)) {
    refuse(setting,
           fmt::format("expected a path such as gpu.hbm_bandwidth, which starts with one of {}",
                       fmt::join(roots, ", ")));
  }
  return steps;
}

void set_origins(YamlNode& node, const std::string& origin) {
  node.origin = origin;
  for (YamlNode& child : node.children) {
    set_origins(child, origin);
  }
}

/// Whether `item` already has the map that would hold the field at `steps`.
bool has_parent(const YamlNode& item, Steps steps) {
  const YamlNode* node = &item;
  for (; steps.size() > 1 && node->kind == YamlNode::Kind::map; steps = steps.subspan(1)) {
    node = node->find(steps.front());
    if (node == nullptr || node->kind == YamlNode::Kind::null) {
      return false;
    }
  }
  return true;
}

/// The items of `list` that the first step picks.
std::vector<YamlNode*> pick_items(YamlNode& list, Steps steps, const Setting& setting) {
  const bool all = steps.front() == "*";
  std::vector<YamlNode*> items;
  for (std::size_t i = 0; i < list.children.size(); ++i) {
    if (all ? has_parent(list.children[i], steps.subspan(1)) : steps.front() == std::to_string(i)) {
      items.push_back(&list.children[i]);
    }
  }
  if (items.empty() && all) {
    refuse(setting, fmt::format("no item of {} has that field", list.key));
  }
  if (items.empty()) {
    refuse(setting, fmt::format("{} is a list; give * or an index below {}, not {}", list.key,
                                list.children.size(), in_quotes(steps.front())));
  }
  return items;
}

void assign(YamlNode& node, Steps steps, const YamlNode& value, const Setting& setting) {
  if (steps.empty()) {
    overlay(node, value);
  } else if (node.kind == YamlNode::Kind::scalar) {
    refuse(setting, fmt::format("{} is a single value, with no field {}", node.key,
                                in_quotes(steps.front())));
  } else if (node.kind == YamlNode::Kind::list) {
    for (YamlNode* const item : pick_items(node, steps, setting)) {
      assign(*item, steps.subspan(1), value, setting);
    }
  } else {
    if (node.kind == YamlNode::Kind::null) {
      node.kind = YamlNode::Kind::map;
      node.origin = value.origin;
    }
    assign(node.child(steps.front()), steps.subspan(1), value, setting);
  }
}

}  // namespace

Settings settings_under(std::string_view root, const Settings& settings) {
  Settings own;
  for (const Setting& setting : settings) {
    const std::string_view first = split_path(setting).front();
    if (std::ranges::find(roots, first) == roots.end()) {
      refuse(setting, fmt::format("a path cannot start with {}; {}", in_quotes(first),
                                  suggestion(first, roots)));
    }
    if (first == root) {
      own.push_back(setting);
    }
  }
  return own;
}

YamlNode setting_value(const Setting& setting) {
  const std::string origin = origin_of(setting);
  YamlNode value = parse_document(setting.value, origin);
  set_origins(value, origin);
  return value;
}

void apply_setting(YamlNode& root, const Setting& setting) {
  const std::vector<std::string_view> steps = split_path(setting);
  assign(root, Steps(steps).subspan(1), setting_value(setting), setting);
}

}  // namespace llmsim
