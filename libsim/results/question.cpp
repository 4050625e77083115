#include "results/answers.hpp"

namespace llmsim {

Columns<Subject> subject_columns() {
  return {field<&Subject::model>("model"), field<&Subject::isl>("isl"),
          field<&Subject::osl>("osl")};
}

Columns<Terms> terms_columns() {
  return {field<&Terms::max_ttft>("max_ttft_ms", millisecond),
          field<&Terms::min_tok_s_per_user>("min_tok_s_per_user"), field<&Terms::owner>("owner")};
}

Table table_of(Of<Infeasible> of) {
  return record(of, "Infeasible",
                {
                    field<&Infeasible::system>("system"),
                    field<&Infeasible::limit>("limit"),
                    field<&Infeasible::reason>("reason"),
                    field<&Infeasible::fix>("fix"),
                });
}

Table table_of(Of<OwnerChoice> of) {
  return record(of, "OwnerFlip",
                {
                    field<&OwnerChoice::owner>("owner"),
                    field<&OwnerChoice::system>("system"),
                    field<&OwnerChoice::way>("way"),
                });
}

Table table_of(Of<Assumption> of) {
  return record(of, "Assumption",
                {
                    field<&Assumption::path>("path"),
                    field<&Assumption::title>("title"),
                    field<&Assumption::value>("value"),
                    field<&Assumption::source>("source"),
                    field<&Assumption::sweep>("sweep"),
                });
}

Table table_of(Of<ScenarioAnswer> of) {
  return record(of, "ScenarioFile",
                {
                    field<&ScenarioAnswer::title>("title"),
                    field<&ScenarioAnswer::trains>("trains"),
                    field<&ScenarioAnswer::keywords>("keywords"),
                    field<&ScenarioAnswer::settings>("settings"),
                    field<&ScenarioAnswer::folders>("folders"),
                    field<&ScenarioAnswer::assumptions>("assumptions"),
                });
}

}  // namespace llmsim
