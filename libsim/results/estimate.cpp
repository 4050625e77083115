#include "results/answers.hpp"

namespace llmsim {

Table table_of(Of<OperatorTime> of) {
  return record(
      of, "OperatorTime",
      {
          field<&OperatorTime::name>("name"),
          field<&OperatorTime::time>("time_ms", millisecond),
          field<&OperatorTime::speed_of_light>("speed_of_light_ms", millisecond),
          field<&OperatorTime::bound>(
              "bound", "What it mostly waits for: memory, compute, network, latency or host."),
      });
}

Table table_of(Of<StepBreakdown> of) {
  return record(of, "StepBreakdown",
                {
                    field<&StepBreakdown::decode_sequences>("decode_sequences"),
                    field<&StepBreakdown::prefill_tokens>("prefill_tokens"),
                    field<&StepBreakdown::time>("time_ms", millisecond),
                    field<&StepBreakdown::operators>("operators"),
                });
}

Table table_of(Of<MemoryAccount> of) {
  return record(of, "MemoryAccount",
                {
                    field<&MemoryAccount::weights>("weight_bytes"),
                    field<&MemoryAccount::activations>("activation_bytes"),
                    field<&MemoryAccount::runtime>("runtime_bytes"),
                    field<&MemoryAccount::kv_pool>("kv_pool_bytes"),
                    field<&MemoryAccount::unused>("unused_bytes"),
                    field<&MemoryAccount::capacity>("capacity_bytes"),
                    field<&MemoryAccount::kv_per_sequence>("kv_bytes_per_sequence"),
                    field<&MemoryAccount::max_sequences>("max_sequences"),
                    field<&MemoryAccount::worker_weights>("worker_weight_bytes"),
                });
}

Table table_of(Of<Launch> of) {
  return record(of, "Launch",
                {
                    field<&Launch::engine>("engine"),
                    field<&Launch::command, TextOrNone>("command"),
                    field<&Launch::notes>("notes"),
                });
}

Table table_of(Of<EstimateAnswer> of) {
  return record(
      of, "Estimate",
      {
          inside<&EstimateAnswer::found>(inside<&Estimate::point>(columns_of<Point>())),
          inside<&EstimateAnswer::subject>(subject_columns()),
          inside<&EstimateAnswer::found>(
              {field<&Estimate::engine>("engine"), field<&Estimate::precision>("precision"),
               field<&Estimate::bottleneck>("bottleneck"),
               field<&Estimate::decode_step>("decode_step"),
               field<&Estimate::prefill_step>("prefill_step"), field<&Estimate::memory>("memory"),
               field<&Estimate::prefill_memory>("prefill_memory"),
               field<&Estimate::kv_transfer>("kv_transfer_ms", millisecond),
               field<&Estimate::assumptions>("assumptions")}),
          field<&EstimateAnswer::launch>("launch"),
      },
      table<Point>);
}

}  // namespace llmsim
