#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string>

#include "commands/call.hpp"

namespace llmsim::bindings {

// Python's values as the core's, and the core's as Python's.

/// Text that need not be UTF-8, as a path on the command line.
struct Text {
  std::string bytes;
};

[[nodiscard]] Text to_text(pybind11::handle text);
/// From a dict of texts, or of lists of texts. References in it are anchored.
[[nodiscard]] YamlNode to_keywords(pybind11::handle keywords);
/// From pairs of a path and a value.
[[nodiscard]] Settings to_settings(pybind11::handle pairs);
/// Throws after Ctrl-C, and calls `report` unless it is None. It does not keep `report` alive.
[[nodiscard]] Progress to_progress(pybind11::handle report);
[[nodiscard]] Trace to_trace(pybind11::handle columns);
[[nodiscard]] CaseTable to_table(pybind11::handle table);

/// A record becomes the class of its name, and a list a tuple. Stray bytes are spelt out.
[[nodiscard]] pybind11::object to_python(const Datum& value);

/// Adds the class `CostGraph`.
void bind_graph(pybind11::module_& module);

/// Makes an InputError of the core one of Python.
void translate_errors();

/// Takes an argument through `Read`.
template <typename Value, Value (*Read)(pybind11::handle)>
struct Reading {
  Value value;
  bool load(pybind11::handle source, bool /*convert*/) {
    value = Read(source);
    return true;
  }
  template <typename>
  using cast_op_type = Value&&;  // NOLINT(readability-identifier-naming): pybind11's name.
  operator Value&&() { return std::move(value); }
};

}  // namespace llmsim::bindings

// `name` is the annotation in _core.pyi.
namespace pybind11::detail {

template <>
struct type_caster<llmsim::bindings::Text>
    : llmsim::bindings::Reading<llmsim::bindings::Text, llmsim::bindings::to_text> {
  static constexpr auto name = const_name("str");
};

template <>
struct type_caster<llmsim::YamlNode>
    : llmsim::bindings::Reading<llmsim::YamlNode, llmsim::bindings::to_keywords> {
  static constexpr auto name = const_name("Mapping[str, str | Sequence[str]]");
};

template <>
struct type_caster<llmsim::Settings>
    : llmsim::bindings::Reading<llmsim::Settings, llmsim::bindings::to_settings> {
  static constexpr auto name = const_name("Sequence[tuple[str, str]]");
};

template <>
struct type_caster<llmsim::Progress>
    : llmsim::bindings::Reading<llmsim::Progress, llmsim::bindings::to_progress> {
  static constexpr auto name = const_name("Callable[[float], object] | None");
};

template <>
struct type_caster<llmsim::Trace>
    : llmsim::bindings::Reading<llmsim::Trace, llmsim::bindings::to_trace> {
  static constexpr auto name = const_name("object");
};

template <>
struct type_caster<llmsim::CaseTable>
    : llmsim::bindings::Reading<llmsim::CaseTable, llmsim::bindings::to_table> {
  static constexpr auto name = const_name("object");
};

template <>
struct type_caster<llmsim::Datum> {
  static constexpr auto name = const_name("Any");
  static handle cast(const llmsim::Datum& value, return_value_policy /*policy*/,
                     handle /*parent*/) {
    return llmsim::bindings::to_python(value).release();
  }
};

}  // namespace pybind11::detail
