#include "results/answers.hpp"

namespace llmsim {

Table table_of(Of<Precision> of) {
  return record(of, "Precision",
                {
                    field<&Precision::attention>("attention"),
                    field<&Precision::mlp>("mlp"),
                    field<&Precision::shared_experts>("shared_experts"),
                    field<&Precision::experts>("experts"),
                    field<&Precision::kv_cache>("kv_cache"),
                    field<&Precision::math>("math"),
                });
}

Table table_of(Of<ModelAnswer> of) {
  return record(
      of, "ModelSummary",
      {
          inside<&ModelAnswer::model>(field<&Model::name>("model")),
          inside<&ModelAnswer::summary>({field<&ModelSummary::layers>("layers"),
                                         field<&ModelSummary::total_params>("total_params"),
                                         field<&ModelSummary::active_params>("active_params"),
                                         field<&ModelSummary::weights>("weight_bytes")}),
          field<&ModelAnswer::context>("context"),
          field<&ModelAnswer::tp>("tp"),
          inside<&ModelAnswer::summary>(
              {field<&ModelSummary::kv_per_sequence>("kv_bytes_per_sequence"),
               field<&ModelSummary::kv_per_sequence_per_gpu>("kv_bytes_per_sequence_per_gpu"),
               field<&ModelSummary::precision>("precision")}),
          inside<&ModelAnswer::model>({field<&Model::source, TextOrNone>("source"),
                                       field<&Model::assumption, TextOrNone>("assumption")}),
          inside<&ModelAnswer::summary>(field<&ModelSummary::tower_weights>(
              "tower_bytes", "Of vision and audio encoders, beside `weight_bytes`.")),
      });
}

}  // namespace llmsim
