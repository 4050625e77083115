#include "arguments.hpp"

#include <pybind11/pybind11.h>

#include <string>

#include "yaml/references.hpp"

namespace llmsim::bindings {

namespace py = pybind11;

namespace {

YamlNode read_value(py::handle value) {
  YamlNode node;
  if (py::isinstance<py::list>(value)) {
    node.kind = YamlNode::Kind::list;
    for (const py::handle item : value) {
      node.children.push_back(read_value(item));
    }
  } else {
    node.kind = YamlNode::Kind::scalar;
    node.text = bytes_of(value);
  }
  return node;
}

}  // namespace

std::string bytes_of(py::handle text) {
  return text.attr("encode")("utf-8", "surrogateescape").cast<std::string>();
}

YamlNode read_keywords(const py::dict& keywords) {
  YamlNode node;
  node.kind = YamlNode::Kind::map;
  for (const auto& [key, value] : keywords) {
    node.children.push_back(read_value(value));
    node.children.back().key = bytes_of(key);
  }
  rewrite_references(node, anchored, ".");
  return node;
}

ScenarioFile read_question(const py::dict& keywords, const py::list& pairs) {
  return with_scenario(read_keywords(keywords), read_settings(pairs));
}

Field as_flags(const YamlNode& keywords) { return {keywords, "--"}; }

Settings read_settings(const py::list& pairs) {
  Settings settings;
  for (const py::handle item : pairs) {
    const auto pair = item.cast<py::tuple>();
    settings.push_back(
        rewritten({.path = bytes_of(pair[0]), .value = bytes_of(pair[1])}, anchored, "."));
  }
  return settings;
}

Progress read_progress(py::handle report) {
  return [report](double done) {
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
    if (!report.is_none()) {
      report(done);
    }
  };
}

}  // namespace llmsim::bindings
