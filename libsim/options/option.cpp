#include "options/option.hpp"

#include <fmt/format.h>

#include <cmath>

namespace llmsim {

std::string usual_text(bool value) { return value ? "true" : "false"; }

std::string usual_text(double value) { return fmt::format("{}", value); }

std::string usual_text(Time value) {
  for (const auto& [unit, name] : {std::pair(hour, "h"), std::pair(minute, "min")}) {
    if (value >= unit && std::fmod(value / unit, 1) == 0) return usual_text(value / unit) + name;
  }
  return usual_text(value.in(second)) + "s";
}

void complete(Option& facts, std::string key, std::string_view metavar, std::string_view type,
              std::string usual) {
  facts.key = std::move(key);
  if (facts.metavar.empty()) facts.metavar = metavar;
  if (facts.type.empty()) facts.type = type;
  if (facts.usual.empty() && !facts.required) facts.usual = std::move(usual);
}

}  // namespace llmsim
