#include "results/answers.hpp"

namespace llmsim {

Columns<Subject> subject_columns() {
  return {fields<&Subject::model, &Subject::isl, &Subject::osl>()};
}

Columns<Terms> terms_columns() {
  return {field<&Terms::max_ttft>("max_ttft_ms", millisecond),
          fields<&Terms::min_tok_s_per_user, &Terms::owner>()};
}

Table table_of(Of<Infeasible> of) {
  return record(
      of, "Infeasible",
      fields<&Infeasible::system, &Infeasible::limit, &Infeasible::reason, &Infeasible::fix>());
}

Table table_of(Of<OwnerChoice> of) {
  return record(of, "OwnerFlip",
                fields<&OwnerChoice::owner, &OwnerChoice::system, &OwnerChoice::way>());
}

Table table_of(Of<Assumption> of) {
  return record(of, "Assumption",
                fields<&Assumption::path, &Assumption::title, &Assumption::value,
                       &Assumption::source, &Assumption::sweep>());
}

Table table_of(Of<ScenarioAnswer> of) {
  return record(
      of, "ScenarioFile",
      fields<&ScenarioAnswer::title, &ScenarioAnswer::trains, &ScenarioAnswer::keywords,
             &ScenarioAnswer::settings, &ScenarioAnswer::folders, &ScenarioAnswer::assumptions>());
}

}  // namespace llmsim
