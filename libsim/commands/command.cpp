#include "commands/command.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

namespace llmsim {
namespace {

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(text, ' ')) words.emplace_back(word.begin(), word.end());
  return words;
}

Datum dict(Entries<Datum> entries) { return {Datum::Record{.fields = std::move(entries)}}; }

Datum text(std::string_view words) { return {std::string(words)}; }

Datum option_datum(const Option& option) {
  constexpr std::array takers{"core", "python", "call", "grid"};
  constexpr std::array ways{"flag", "several", "repeated", "toggle", "place", "places"};
  return dict({{"key", datum(option.key)},
               {"metavar", datum(option.metavar)},
               {"help", text(option.help +
                             (option.usual.empty() ? "" : " (default: " + option.usual + ")"))},
               {"heading", datum(option.heading)},
               {"type", datum(option.type)},
               {"required", datum(option.required)},
               {"cause", datum(option.cause)},
               {"taker", text(takers.at(static_cast<std::size_t>(option.taker)))},
               {"given", text(ways.at(static_cast<std::size_t>(option.given)))}});
}

/// Adds a record after those that it names, unless it is there.
void add_record(const Table& table, Entries<Datum>& records) {
  if (std::ranges::count(records, table.name, &Entries<Datum>::value_type::first) > 0) return;
  if (table.base != nullptr) add_record(table.base(), records);
  std::vector<Datum> fields;
  for (const Column& column :
       table.columns | std::views::drop(table.base ? table.base().columns.size() : 0)) {
    const Annotation type = column.may_be_absent ? or_absent(column.annotate()) : column.annotate();
    for (const TableSource named : type.records) add_record(named(), records);
    fields.push_back(dict({{"key", datum(column.key)},
                           {"type", datum(type.text)},
                           {"help", text(column.help)},
                           {"member", text(column.member)},
                           {"given", datum(column.write != nullptr)},
                           {"usual", column.usual}}));
  }
  records.emplace_back(table.name, dict({{"source", text(table.source)},
                                         {"file", text(table.file)},
                                         {"base", text(table.base ? table.base().name : "")},
                                         {"fields", datum(fields)}}));
}

}  // namespace

Options Options::only(std::string_view keys) const {
  Options kept;
  for (const std::string& key : words_of(keys)) {
    const auto found = std::ranges::find(all, key, &Option::key);
    if (found == all.end()) throw std::logic_error("no option " + key);
    kept.all.push_back(*found);
  }
  return kept;
}

Options Options::without(std::string_view keys) const {
  Options kept = *this;
  for (const Option& gone : only(keys).all)
    std::erase_if(kept.all, [&](const Option& option) { return option.key == gone.key; });
  return kept;
}

Options Options::under(std::string_view heading) const {
  Options moved = *this;
  for (Option& option : moved.all) option.heading = heading;
  return moved;
}

Options Options::optional() const {
  Options loose = *this;
  for (Option& option : loose.all) {
    option.required = false;
    option.usual.clear();
  }
  return loose;
}

Options operator|(Options options, const Options& more) {
  for (const Option& option : more.all) {
    const auto own = std::ranges::find(options.all, option.key, &Option::key);
    if (own == options.all.end()) {
      options.all.push_back(option);
      continue;
    }
    for (const auto words :
         {&Option::metavar, &Option::help, &Option::type, &Option::usual, &Option::heading}) {
      if (!(option.*words).empty()) (*own).*words = option.*words;
    }
    if (option.given != Given::flag) own->given = option.given;
  }
  return options;
}

Datum run_command(std::string_view name, const Call& call) {
  const auto command = std::ranges::find(commands(), name, &Command::name);
  if (command == commands().end() || command->run == nullptr)
    throw std::logic_error("the core runs no such command");
  Reply reply = command->run(call);
  Entries<Datum> parts{{"warnings", datum(reply.warnings)},
                       {"infeasible", datum(reply.infeasible)},
                       {"text", datum(reply.text)},
                       {"references", datum(reply.references)}};
  parts.emplace_back("result", std::move(reply.result));
  return dict(std::move(parts));
}

Datum schema(std::string_view word) {
  std::vector<Datum> described;
  Entries<Datum> records;
  for (const Command& command : commands()) {
    if (word.empty() && command.result != nullptr) add_record(command.result(), records);
    if (command.summary.empty() || !(word.empty() || words_of(command.name).front() == word))
      continue;
    std::vector<Datum> options;
    for (const Option& option : command.options().all) options.push_back(option_datum(option));
    described.push_back(
        dict({{"name", datum(command.name)},
              {"summary", datum(command.summary)},
              {"examples", datum(command.examples)},
              {"by_place", datum(words_of(command.by_place))},
              {"options", datum(options)},
              {"result", text(word.empty() && command.result ? command.result().name : "")}}));
  }
  return dict({{"commands", datum(described)}, {"records", dict(std::move(records))}});
}

}  // namespace llmsim
