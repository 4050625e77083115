#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "base/text.hpp"
#include "calibration/case.hpp"
#include "options/training_options.hpp"
#include "specs/checks.hpp"
#include "specs/layout.hpp"
#include "specs/training_layout.hpp"
#include "training/account.hpp"
#include "training/step.hpp"
#include "yaml/keywords.hpp"

namespace llmsim {
namespace {

/// A named model, or a dense one that the shape columns define.
Model base_model(const Field& row, const Settings& settings) {
  constexpr std::array defining{"layers", "hidden", "heads", "ffn", "vocab"};
  if (!std::ranges::all_of(defining, [&](const char* key) { return row.find(key).has_value(); }))
    return load_model(row["model"].text(), settings);
  const int heads = row["heads"].integer(1, largest_count);
  const Attention attention{.heads = heads,
                            .kv_heads = heads,
                            .head_dim = row["hidden"].integer(1, largest_count) / heads};
  return {.name = text_at(row, "model").value_or("unnamed"),
          .blocks = {{.mixer = attention, .feed_forward = Mlp{}}}};
}

void apply_block_columns(const Field& row, Model& model) {
  constexpr std::array columns{"layers", "heads", "kv_heads", "head_dim", "ffn", "gated"};
  const auto* given =
      std::ranges::find_if(columns, [&](const char* key) { return row.find(key).has_value(); });
  if (given == columns.end()) return;
  Block& block = model.blocks.front();
  auto* attention = std::get_if<Attention>(&block.mixer);
  if (model.blocks.size() > 1 || attention == nullptr)
    row[*given].refuse("needs a model with one kind of layer, and no latent attention");
  block.count = count_at(row, "layers").value_or(block.count);
  attention->heads = count_at(row, "heads").value_or(attention->heads);
  attention->kv_heads = count_at(row, "kv_heads").value_or(attention->kv_heads);
  attention->head_dim = count_at(row, "head_dim").value_or(attention->head_dim);
  const auto widen = [&](auto* layer) {
    if (layer == nullptr) return;
    layer->width = count_at(row, "ffn").value_or(layer->width);
    layer->gated = flag_at(row, "gated").value_or(layer->gated);
  };
  widen(std::get_if<Mlp>(&block.feed_forward));
  widen(std::get_if<Experts>(&block.feed_forward));
}

Model shaped_model(const Field& row, const Settings& settings) {
  Model model = base_model(row, settings);
  model.hidden = count_at(row, "hidden").value_or(model.hidden);
  model.vocab = count_at(row, "vocab").value_or(model.vocab);
  model.tied_embeddings = flag_at(row, "tied_embeddings").value_or(model.tied_embeddings);
  apply_block_columns(row, model);
  return model;
}

/// Returns whether the flag is modelled. FP16 costs what BF16 does, and the last three flags
/// describe the source, not the run.
bool apply_flag(std::string_view flag, TrainingJob& job, TrainingLayout& layout) {
  if (flag == "moe_forced_balance") {
    job.routing = Routing::balanced;
  } else if (flag == "moe_token_drop") {
    job.routing = Routing::capped;
  } else if (flag == "no_flash_attention") {
    job.flash_attention = false;
  } else if (flag == "fp8_attention") {
    job.fp8_attention = true;
  } else if (flag == "no_sequence_parallel") {
    job.sequence_parallel = false;
  } else if (flag == "no_mtp") {
    job.mtp = false;
  } else if (flag == "vocab_32000") {
    job.model.vocab = 32'000;
  } else if (flag == "zero2") {
    layout.sharding = Sharding::zero2;
  } else if (flag == "partial_recompute") {
    layout.recompute = Recompute::selective;  // The nearest that is modelled.
    return false;
  } else {
    return flag.empty() || flag == "fp16" || flag == "layout_differs_from_preset" ||
           flag == "vp_differs_from_preset" || flag == "flop_convention_unknown";
  }
  return true;
}

TrainingLayout layout_of(const Field& row, const TrainingSearch& pins) {
  TrainingLayout layout = pinned_layout(pins);
  const double copy = 1.0 * layout.tp * layout.cp * layout.pp;
  layout.dp = pins.dp.value_or(std::max(1, static_cast<int>(pins.gpus / copy)));
  if (copy * layout.dp != pins.gpus) {
    row["gpus"].refuse(fmt::format("{} is not tp x cp x pp x dp = {} x {} x {} x {}", pins.gpus,
                                   layout.tp, layout.cp, layout.pp, layout.dp));
  }
  return layout;
}

/// A past run that does not state its interleaving nearly always had some. Most that state it
/// have chunks of about two layers.
int usual_chunks(const ResolvedTrainingJob& resolved, const TrainingLayout& layout) {
  if (layout.pp == 1) return 1;
  return std::max(1, stage_layers(layer_count(resolved.job.model), layout.pp) / 2);
}

/// Tables record what was asked for, which a framework may have bent. Says what is taken instead.
void make_runnable(const TrainingJob& job, TrainingLayout& layout,
                   std::vector<std::string>& caveats) {
  const auto lower = [&](int& value, int most, std::string_view column, const auto& works) {
    const int asked = value;
    value = std::min(value, most);
    while (value > 1 && !works()) --value;
    if (value != asked) caveats.push_back(fmt::format("{} is taken as {}", column, value));
  };
  const int sequences = std::max(1, job.global_batch / layout.dp);
  lower(layout.micro_batch, sequences, "micro_batch",
        [&] { return sequences % layout.micro_batch == 0; });
  lower(layout.virtual_stages, layer_count(job.model), "virtual_stages",
        [&] { return runs(job, layout); });
}

/// Memory is that of the first rank, which is the one that logs it.
Figures evaluate_training(const ResolvedTrainingJob& resolved, const StagedGraph& graph,
                          const TrainingLayout& layout, const CaseContext& case_context) {
  const TrainingDevice training_device =
      in_training(*case_context.device, from_values<TrainingConstants>(case_context.constants),
                  resolved.precision, case_context.age);
  const LayerCosts costs = layer_costs(resolved, *graph.layers, layout, training_device);
  const double step =
      step_parts(resolved, graph, costs, layout, training_device).total().in(second);
  const TrainingMemory memory = rank_memory(
      resolved, stage_footprint(resolved, graph, graph.stages.front(), costs.footprints), 0, layout,
      training_device);
  if (case_context.caveats && memory.allocated() > memory.capacity)
    case_context.caveats->emplace_back(
        "fits only with more recomputation or offloading than the row states");
  return {step, resolved.step_tokens() / step / layout.gpus(), memory.allocated().in(gibibyte)};
}

}  // namespace

void read_training(const Field& row, const CaseInputs& book, Case& into) {
  const Settings& settings = book.options.engine.settings;
  TrainingJob job = read_training_job(row, shaped_model(row, settings), settings);
  const TrainingSearch pins = read_training_search(row, *into.system);
  check(pins);
  TrainingLayout layout = layout_of(row, pins);
  std::vector<std::string>& caveats = into.labels.caveats = job.model.warnings;
  const std::string flags = lower_case(text_at(row, "flags").value_or(""));
  for (const auto word : std::views::split(flags, ';')) {
    const std::string_view flag = trimmed({word.begin(), word.end()});
    if (!apply_flag(flag, job, layout))
      caveats.push_back(fmt::format("the flag {} is not modelled", in_quotes(flag)));
  }
  ResolvedTrainingJob resolved = resolve(job, into.system->gpu);
  const bool unrecorded = row.find("date") && book.left_empty(row, "virtual_stages");
  if (unrecorded) layout.virtual_stages = usual_chunks(resolved, layout);
  const int guessed = layout.virtual_stages;
  make_runnable(resolved.job, layout, caveats);
  if (unrecorded && guessed > 1 && layout.virtual_stages == guessed)
    caveats.push_back(fmt::format("virtual_stages is taken as {}", guessed));
  if (const auto fault = layout_fault(resolved.job, layout)) row.refuse(*fault);

  // A row that measures only its rate gives the step time too.
  const double tokens_per_gpu = resolved.step_tokens() / layout.gpus();
  if (std::isnan(into.measured[0])) into.measured[0] = tokens_per_gpu / into.measured[1];

  into.labels.model = job.model.name;
  into.labels.mode = mode_of(resolved);
  into.group = TrainingConstants::group;
  into.variants = training_variants(resolved.precision);
  into.parameters = resolved.parameters;
  into.shape = fmt::format("{} {} {}", into.system->name, resolved.parameters, resolved.frozen());
  into.features = features_of(resolved, layout, *into.system, book.engines.at(into.engine).base);
  StagedGraph graph =
      build_graph(build_layers(resolved, layout, into.system->scale_up.domain), layout.pp);
  into.evaluate = [resolved = std::move(resolved), graph = std::move(graph),
                   layout](const CaseContext& case_context) {
    return evaluate_training(resolved, graph, layout, case_context);
  };
}

}  // namespace llmsim
