#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "commands/call.hpp"

namespace llmsim {

/// A command's options, in the order of its help.
struct Options {
  Options() = default;
  Options(std::initializer_list<Option> options) : all(options) {}
  template <typename Owner>
  Options(const Rows<Owner>& rows) : all(rows.begin(), rows.end()) {}

  /// Those that `keys` names, between spaces.
  [[nodiscard]] Options only(std::string_view keys) const;
  [[nodiscard]] Options without(std::string_view keys) const;
  [[nodiscard]] Options under(std::string_view heading) const;
  /// The same, of which none is required and none has a default.
  [[nodiscard]] Options optional() const;

  std::vector<Option> all;
};

/// Appends. An option whose key is there already rewords that one with what it does not leave out.
[[nodiscard]] Options operator|(Options options, const Options& more);

/// A command of the program, which is also a function in Python.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  ///< None for a function of Python alone.
  std::string by_place;  ///< The keywords that Python takes by their place, between spaces.
  Options (*options)() = nullptr;
  Reply (*run)(const Call&) = nullptr;  ///< Null for one that Python makes of others.
  TableSource result = nullptr;
};

/// In the order of `--help`. Those with no summary serve the others.
[[nodiscard]] const std::vector<Command>& commands();

/// Runs one. The reply is a dict with the keys of `Reply`. Throws InputError.
[[nodiscard]] Datum run_command(std::string_view name, const Call& call);

/// The commands whose names start with `word`, with their options. With no word, all of them and
/// the records of their results.
[[nodiscard]] Datum schema(std::string_view word);

}  // namespace llmsim
