#pragma once

#include <pybind11/pybind11.h>

#include <string>
#include <string_view>

#include "llmsim/llmsim.hpp"

namespace llmsim::bindings {

// Results as plain dicts, under the keys of the JSON output.

/// Text from a user's file need not be UTF-8, so stray bytes are spelled out.
[[nodiscard]] pybind11::str to_python(std::string_view text);

[[nodiscard]] pybind11::dict to_python(const Infeasible& infeasible);
[[nodiscard]] pybind11::dict to_python(const Point& point);
[[nodiscard]] pybind11::dict to_python(const TrainingPoint& point);
[[nodiscard]] pybind11::dict to_python(const Replay& replayed, const RequestLimits& limits);
[[nodiscard]] pybind11::dict to_python(const Estimate& estimate);
[[nodiscard]] pybind11::dict to_python(const Launch& launch);
[[nodiscard]] pybind11::dict to_python(const Frontier& frontier);
[[nodiscard]] pybind11::dict to_python(const ModelSummary& summary);

/// An answer with the question that it answers, and the warnings of the models it read.
[[nodiscard]] pybind11::dict with_job(pybind11::dict answer, const Job& job);

[[nodiscard]] inline pybind11::object text_or_none(const std::string& text) {
  return text.empty() ? pybind11::object(pybind11::none()) : to_python(text);
}

/// A list of whatever `to_python` makes of each item.
template <typename Items>
[[nodiscard]] pybind11::list list_of(const Items& items) {
  pybind11::list list;
  for (const auto& item : items) {
    list.append(to_python(item));
  }
  return list;
}

}  // namespace llmsim::bindings
