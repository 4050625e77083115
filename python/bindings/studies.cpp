#include "studies.hpp"

#include "arguments.hpp"
#include "figures.hpp"
#include "results.hpp"

namespace llmsim::bindings {
namespace {

using py::literals::operator""_a;

py::dict study_row_dict(const StudyRow& row) {
  return py::dict("id"_a = to_python(row.id), "title"_a = to_python(row.title), "unit"_a = row.unit,
                  "published"_a = or_none(row.published, number),
                  "simulated"_a = or_none(row.simulated, number),
                  "working"_a = to_python(row.working));
}

py::dict run_study(const py::str& name, const py::list& pairs) {
  const std::string reference = bytes_of(name);
  const Settings settings = read_settings(pairs);
  const Study result = without_gil([&] { return study(reference, settings); });
  py::list rows;
  for (const StudyRow& row : result.rows) rows.append(study_row_dict(row));
  return py::dict("name"_a = to_python(result.name), "title"_a = to_python(result.title),
                  "rows"_a = rows, "notes"_a = py::tuple(list_of(result.notes)));
}

}  // namespace

void define_study_functions(py::module_& module) {
  module.def("study", run_study, "name"_a, "settings"_a);
}

}  // namespace llmsim::bindings
