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
  return record(
      of, "StepParts",
      fields<&StepParts::compute, &StepParts::tp_communication, &StepParts::cp_communication,
             &StepParts::ep_communication, &StepParts::pp_communication,
             &StepParts::dp_communication, &StepParts::bubble, &StepParts::optimizer,
             &StepParts::overhead>("_s", second));
}

Table table_of(Of<TrainingMemory> of) {
  return record(of, "TrainingMemory",
                {field<&TrainingMemory::weights>("weight_bytes"),
                 field<&TrainingMemory::gradients>("gradient_bytes"),
                 field<&TrainingMemory::optimizer>("optimizer_bytes"),
                 field<&TrainingMemory::activations>("activation_bytes"),
                 fields<&TrainingMemory::runtime, &TrainingMemory::capacity, &TrainingMemory::host>(
                     "_bytes")});
}

Table table_of(Of<TrainingPoint> of) {
  return record(of, "TrainingPoint",
                {inside<&TrainingPoint::layout>(
                     fields<&TrainingLayout::gpus, &TrainingLayout::tp, &TrainingLayout::cp,
                            &TrainingLayout::pp, &TrainingLayout::dp, &TrainingLayout::ep,
                            &TrainingLayout::virtual_stages, &TrainingLayout::micro_batch,
                            &TrainingLayout::sharding, &TrainingLayout::recompute>()),
                 field<&TrainingPoint::step>("step_s", second),
                 ends<&TrainingPoint::step_interval>("step_s", second),
                 fields<&TrainingPoint::tok_s_per_gpu, &TrainingPoint::mfu>(),
                 inside<&TrainingPoint::cost>(cost_columns()),
                 fields<&TrainingPoint::parts, &TrainingPoint::memory, &TrainingPoint::projected,
                        &TrainingPoint::samples_per_s>()});
}

Table table_of(Of<Failures> of) {
  return record(of, "Failures",
                {fields<&Failures::mtbf, &Failures::checkpoint_interval>("_s", second),
                 fields<&Failures::useful_share>(), inside<&Failures::cost>(cost_columns())});
}

Table table_of(Of<TrainingAnswer> of) {
  return record(
      of, "Training",
      {derived<TrainingAnswer>("model",
                               [](const TrainingAnswer& it) { return it.asked.job.model.name; }),
       derived<TrainingAnswer>(
           "system", [](const TrainingAnswer& it) { return it.asked.search.system.name; }),
       inside<&TrainingAnswer::found>(fields<&Training::framework>()),
       inside<&TrainingAnswer::asked>(inside<&TrainingScenario::job>(
           {fields<&TrainingJob::task>(), field<&TrainingJob::precision, Format>("precision"),
            fields<&TrainingJob::seq_len, &TrainingJob::global_batch, &TrainingJob::tokens>()})),
       inside<&TrainingAnswer::found>(
           {fields<&Training::price_estimated>(),
            field<&Training::flops_per_token>("flops_per_token", flop),
            derived<Training>("best", [](const Training& it) { return it.points.front(); }),
            fields<&Training::points, &Training::failures>(),
            left_to_python<Training, std::optional<std::vector<TrainingPoint>>>(
                "scaling_points",
                "The rows of `scaling()`. None unless `scaling=True` asked for them."),
            fields<&Training::assumptions, &Training::caveats, &Training::evaluated>(),
            field<&Training::search_time>("search_s", second)})});
}

}  // namespace llmsim
