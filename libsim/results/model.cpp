#include "results/answers.hpp"

namespace llmsim {

Table table_of(Of<Precision> of) {
  return record(of, "Precision",
                fields<&Precision::attention, &Precision::mlp, &Precision::shared_experts,
                       &Precision::experts, &Precision::kv_cache, &Precision::math>());
}

Table table_of(Of<ModelAnswer> of) {
  return record(
      of, "ModelSummary",
      {inside<&ModelAnswer::model>(field<&Model::name>("model")),
       inside<&ModelAnswer::summary>({fields<&ModelSummary::layers, &ModelSummary::total_params,
                                             &ModelSummary::active_params>(),
                                      field<&ModelSummary::weights>("weight_bytes")}),
       fields<&ModelAnswer::context, &ModelAnswer::tp>(),
       inside<&ModelAnswer::summary>(
           {field<&ModelSummary::kv_per_sequence>("kv_bytes_per_sequence"),
            field<&ModelSummary::kv_per_sequence_per_gpu>("kv_bytes_per_sequence_per_gpu"),
            fields<&ModelSummary::precision>()}),
       inside<&ModelAnswer::model>({field<&Model::source, TextOrNone>("source"),
                                    field<&Model::assumption, TextOrNone>("assumption")}),
       inside<&ModelAnswer::summary>(field<&ModelSummary::tower_weights>(
           "tower_bytes", "Of vision and audio encoders, beside `weight_bytes`.")),
       inside<&ModelAnswer::summary>(field<&ModelSummary::forward_flops>("forward_flops", flop))});
}

}  // namespace llmsim
