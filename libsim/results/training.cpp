#include "results/answers.hpp"

namespace llmsim {
namespace {

Columns<TrainingCost> cost_columns() {
  return {field<&TrainingCost::time>("days",
                                     {day, "None without a token budget, as are `kwh` and `usd`."}),
          field<&TrainingCost::energy>("kwh", 1000 * watt * hour),
          field<&TrainingCost::money>("usd", dollar)};
}

}  // namespace

Table table_of(Of<StepParts> of) {
  return record(of, "StepParts",
                {
                    field<&StepParts::compute>("compute_s", second),
                    field<&StepParts::tp_communication>("tp_communication_s", second),
                    field<&StepParts::cp_communication>("cp_communication_s", second),
                    field<&StepParts::ep_communication>("ep_communication_s", second),
                    field<&StepParts::pp_communication>("pp_communication_s", second),
                    field<&StepParts::dp_communication>("dp_communication_s", second),
                    field<&StepParts::bubble>("bubble_s", second),
                    field<&StepParts::optimizer>("optimizer_s", second),
                    field<&StepParts::overhead>("overhead_s", second),
                });
}

Table table_of(Of<TrainingMemory> of) {
  return record(of, "TrainingMemory",
                {
                    field<&TrainingMemory::weights>("weight_bytes"),
                    field<&TrainingMemory::gradients>("gradient_bytes"),
                    field<&TrainingMemory::optimizer>("optimizer_bytes"),
                    field<&TrainingMemory::activations>("activation_bytes"),
                    field<&TrainingMemory::runtime>("runtime_bytes"),
                    field<&TrainingMemory::capacity>("capacity_bytes"),
                });
}

Table table_of(Of<TrainingPoint> of) {
  return record(of, "TrainingPoint",
                {
                    inside<&TrainingPoint::layout>(
                        {field<&TrainingLayout::gpus>("gpus"), field<&TrainingLayout::tp>("tp"),
                         field<&TrainingLayout::cp>("cp"), field<&TrainingLayout::pp>("pp"),
                         field<&TrainingLayout::dp>("dp"), field<&TrainingLayout::ep>("ep"),
                         field<&TrainingLayout::virtual_stages>("virtual_stages"),
                         field<&TrainingLayout::micro_batch>("micro_batch"),
                         field<&TrainingLayout::sharding>("sharding"),
                         field<&TrainingLayout::recompute>("recompute")}),
                    field<&TrainingPoint::step>("step_s", second),
                    ends<&TrainingPoint::step_interval>("step_s", second),
                    field<&TrainingPoint::tok_s_per_gpu>("tok_s_per_gpu"),
                    field<&TrainingPoint::mfu>("mfu"),
                    inside<&TrainingPoint::cost>(cost_columns()),
                    field<&TrainingPoint::parts>("parts"),
                    field<&TrainingPoint::memory>("memory"),
                    field<&TrainingPoint::projected>("projected"),
                });
}

Table table_of(Of<Failures> of) {
  return record(of, "Failures",
                {
                    field<&Failures::mtbf>("mtbf_s", second),
                    field<&Failures::checkpoint_interval>("checkpoint_interval_s", second),
                    field<&Failures::useful_share>("useful_share"),
                    inside<&Failures::cost>(cost_columns()),
                });
}

Table table_of(Of<TrainingAnswer> of) {
  return record(
      of, "Training",
      {
          derived<TrainingAnswer>("model",
                                  [](const TrainingAnswer& it) { return it.asked.job.model.name; }),
          derived<TrainingAnswer>(
              "system", [](const TrainingAnswer& it) { return it.asked.search.system.name; }),
          inside<&TrainingAnswer::found>(field<&Training::framework>("framework")),
          inside<&TrainingAnswer::asked>(
              inside<&TrainingScenario::job>({field<&TrainingJob::task>("task"),
                                              field<&TrainingJob::precision, Format>("precision"),
                                              field<&TrainingJob::seq_len>("seq_len"),
                                              field<&TrainingJob::global_batch>("global_batch"),
                                              field<&TrainingJob::tokens>("tokens")})),
          inside<&TrainingAnswer::found>(
              {field<&Training::price_estimated>("price_estimated"),
               field<&Training::flops_per_token>("flops_per_token", flop),
               derived<Training>("best", [](const Training& it) { return it.points.front(); }),
               field<&Training::points>("points"), field<&Training::failures>("failures"),
               left_to_python<Training, std::optional<std::vector<TrainingPoint>>>(
                   "scaling_points",
                   "The rows of `scaling()`. None unless `scaling=True` asked for them."),
               field<&Training::assumptions>("assumptions"), field<&Training::caveats>("caveats"),
               field<&Training::evaluated>("evaluated"),
               field<&Training::search_time>("search_s", second)}),
      });
}

}  // namespace llmsim
