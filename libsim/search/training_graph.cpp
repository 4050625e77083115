// A training run's cost graph, and the search with its edits.

#include <fmt/format.h>

#include <utility>

#include "options/training_options.hpp"
#include "search/training_space.hpp"
#include "serving/graph_state.hpp"
#include "specs/training_layout.hpp"

namespace llmsim {

Outcome<CostGraph> cost_graph(const TrainingJob& job, const TrainingSearch& search) {
  check(search);
  const TrainingSetup setup = make_training_setup(job, search.system);
  const Outcome<Training> outcome = train(setup, search, {});
  if (const auto* why = std::get_if<Infeasible>(&outcome)) return *why;

  const TrainingLayout layout = std::get<Training>(outcome).points.front().layout;
  const int domain = search.system.scale_up.domain;
  const StagedGraph graph = build_graph(build_layers(setup.resolved, layout, domain),
                                        {.tp = layout.tp, .pp = layout.pp}, domain);
  const double queries = 1.0 * job.seq_len / layout.cp;
  CostGraph::State state{
      .training = std::make_shared<const TrainingOrigin>(TrainingOrigin{setup, layout}),
      .usual_batch = {.prompts = {1.0 * layout.micro_batch, queries, (job.seq_len - queries) / 2},
                      .worker_tokens = layout.micro_batch * queries * graph.layers->attention_dp},
      .title = fmt::format("{} on {} at {}", job.model.name, search.system.name, as_flags(layout))};
  state.models.emplace_back(graph, WorkSite{layout.tp, layout.gpus(), domain}, "", state.next_id);
  CostGraph forward(std::make_shared<const CostGraph::State>(std::move(state)));
  for (const Operator& op : forward.operators()) {
    if (!runs_in_training(op)) forward.remove(op.id);
  }
  // What is left counts as unedited.
  state = forward.state();
  state.models.front().built = state.models.front().compile();
  return CostGraph(std::make_shared<const CostGraph::State>(std::move(state)));
}

Outcome<Training> train(const TrainingJob& job, const TrainingSearch& search,
                        const CostGraph& graph) {
  const CostGraph::State& state = graph.state();
  require_same(state.training != nullptr, "purpose, serving");
  const auto& [built, layout] = *state.training;
  check(search);
  TrainingSetup setup = make_training_setup(job, search.system);
  require_same(setup.resolved.job.model == built.resolved.job.model, "model");
  require_same(job.host_tables == built.resolved.job.host_tables, "place for its tables");
  require_same(setup.resolved.precision == built.resolved.precision, "precision");
  require_same(search.system.scale_up.domain == built.system.scale_up.domain, "scale-up domain");
  require_same(search.gpus == layout.gpus(), "number of GPUs");
  TrainingSearch pins = search;
  for (const auto& [pin, degree] : {std::pair{&pins.tp, layout.tp},
                                    {&pins.cp, layout.cp},
                                    {&pins.pp, layout.pp},
                                    {&pins.dp, layout.dp},
                                    {&pins.ep, layout.ep}}) {
    require_same(pin->value_or(degree) == degree, "layout");
    *pin = degree;
  }

  const EditableModel& model = state.models.front();
  const StagedGraph after = model.compile();
  const bool edited =
      !std::ranges::equal(after.layers->segments, model.built.layers->segments, same_work);
  if (edited) apply_edits(setup.resolved, layout, model.built, after);
  Outcome<Training> outcome = train(setup, pins, {});
  if (auto* training = std::get_if<Training>(&outcome); training != nullptr && edited)
    training->assumptions.emplace_back(edited_assumption);
  return outcome;
}

}  // namespace llmsim
