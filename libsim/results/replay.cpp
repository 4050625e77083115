#include "results/answers.hpp"

namespace llmsim {

Table table_of(Of<Percentiles> of) {
  return record(of, "Percentiles",
                {
                    field<&Percentiles::mean>("mean", millisecond),
                    field<&Percentiles::p50>("p50", millisecond),
                    field<&Percentiles::p95>("p95", millisecond),
                    field<&Percentiles::p99>("p99", millisecond),
                });
}

Table table_of(Of<Moment> of) {
  return record(of, "Moment",
                {
                    field<&Moment::start>("start_s", second),
                    field<&Moment::arrivals_per_s>("arrivals_per_s"),
                    field<&Moment::output_tok_s>("output_tok_s"),
                    field<&Moment::in_flight>("in_flight"),
                    field<&Moment::waiting>("waiting"),
                    field<&Moment::p95_ttft>("p95_ttft_ms", millisecond),
                });
}

Table table_of(Of<ReplayAnswer> of) {
  return record(
      of, "Replay",
      {
          field<&ReplayAnswer::model>("model"),
          field<&ReplayAnswer::system>("system"),
          field<&ReplayAnswer::gpus>("gpus"),
          field<&ReplayAnswer::users>("concurrency"),
          field<&ReplayAnswer::offered>("offered_requests_per_s"),
          inside<&ReplayAnswer::found>(
              {field<&Replay::requests>("requests"), field<&Replay::rejected>("rejected"),
               field<&Replay::input_tokens>("input_tokens"),
               field<&Replay::cached_tokens>("cached_tokens"),
               field<&Replay::output_tokens>("output_tokens"),
               field<&Replay::preemptions>("preemptions"),
               field<&Replay::duration>("duration_s", second), field<&Replay::ttft>("ttft_ms"),
               field<&Replay::tpot>("tpot_ms"), field<&Replay::latency>("latency_ms"),
               field<&Replay::requests_per_s>("requests_per_s", "Served."),
               field<&Replay::output_tok_s_per_gpu>("output_tok_s_per_gpu")}),
          inside<&ReplayAnswer::limits>(
              {field<&RequestLimits::ttft>(
                   "max_ttft_ms",
                   {millisecond,
                    "With `max_tpot_ms`, what a request must meet to count as goodput."}),
               field<&RequestLimits::tpot>("max_tpot_ms", millisecond)}),
          inside<&ReplayAnswer::found>(
              {field<&Replay::goodput_requests_per_s>("goodput_requests_per_s"),
               field<&Replay::goodput_share>("goodput_share"),
               field<&Replay::overloaded>("overloaded"), field<&Replay::timeline>("timeline"),
               field<&Replay::assumptions>("assumptions")}),
      });
}

Table table_of(Of<TraceSummary> of) {
  return record(of, "",
                {
                    inside<&TraceSummary::workload>(
                        {field<&Workload::isl>("isl"), field<&Workload::osl>("osl"),
                         field<&Workload::prefix_hit_rate>("prefix_hit_rate")}),
                    field<&TraceSummary::requests_per_s>("requests_per_s"),
                });
}

}  // namespace llmsim
