#include "options/training_options.hpp"

#include <algorithm>
#include <utility>

#include "base/blocks.hpp"
#include "base/text.hpp"
#include "options/options.hpp"
#include "specs/checker.hpp"
#include "yaml/keywords.hpp"

namespace llmsim {
namespace {

constexpr auto training_formats =
    std::to_array({Encoding::bf16, Encoding::fp8, Encoding::mxfp8, Encoding::nvfp4});
constexpr Range training_gpus{1, most_training_gpus};
constexpr Range training_batch{1, 1 << 24};
constexpr Range speed_range{0.01, 4};
constexpr Range token_budget{1, 1e20};

Encoding read_training_precision(const Field& field, const Option& /*facts*/) {
  const std::string word = folded(field.text());
  if (word == "fp16") return Encoding::bf16;
  if (word == "fp4") return Encoding::nvfp4;
  return training_formats.at(
      field.choice(std::to_array<std::string_view>({"bf16", "fp8", "mxfp8", "nvfp4"})));
}

Rows<TrainingJob> recipe_rows() {
  using Recipe = TrainingJob;
  return Rows<Recipe>{
             option("task", &Recipe::task,
                    {.metavar = "TASK", .help = "pretrain, sft or lora", .cause = Cause::workload}),
             option("lora_rank", &Recipe::lora_rank,
                    {.help = "of the adapters on attention", .cause = Cause::workload}),
             option("precision", &Recipe::precision,
                    {.metavar = "FORMAT",
                     .help = "of the matmuls: bf16, fp8, mxfp8 or nvfp4",
                     .cause = Cause::precision,
                     .usual = "bf16"},
                    read_training_precision),
             option("fp8_attention", &Recipe::fp8_attention,
                    {.help = "attention at FP8 too", .cause = Cause::precision}),
             option("flash_attention", &Recipe::flash_attention,
                    {.help = "keep the scores out of HBM", .cause = Cause::software}),
             option("sequence_parallel", &Recipe::sequence_parallel,
                    {.help = "tp splits norms and residuals too", .cause = Cause::software}),
             option("routing", &Recipe::routing,
                    {.metavar = "ROUTING",
                     .help = "to experts: learned, balanced or capped",
                     .cause = Cause::workload}),
             option(
                 "mtp", &Recipe::mtp,
                 {.help = "train multi-token prediction layers, if any", .cause = Cause::workload}),
             option(
                 "host_tables", &Recipe::host_tables,
                 {.help = "keep sharded tables in host memory", .cause = Cause::memory_capacity}),
             option("kernel_speed", &Recipe::kernel_speed,
                    {.metavar = "FACTOR",
                     .help = "of this job's kernels, over the framework's",
                     .cause = Cause::software,
                     .range = speed_range}),
             option("step_overhead", &Recipe::step_overhead,
                    {.help = "a fixed time in each step",
                     .cause = Cause::software,
                     .range = any_finite,
                     .usual = "the framework's"})} +
         under(&Recipe::framework, {option("framework", &EngineChoice::name,
                                           {.metavar = "ENGINE",
                                            .help = "a training engine's name or path",
                                            .cause = Cause::software,
                                            .type = "PathLike",
                                            .usual = "megatron"}),
                                    as_of_row()});
}

Rows<Reliability> reliability_rows() {
  return {option("gpu_mtbf", &Reliability::gpu_mtbf,
                 {.help = "mean time between one GPU's failures", .range = any_finite}),
          option("checkpoint_time", &Reliability::checkpoint_time,
                 {.help = "for which a save stops training", .range = any_finite}),
          option("restart_time", &Reliability::restart_time,
                 {.help = "from a failure to the next step", .range = any_finite})};
}

Rows<TrainingSearch> pin_rows() {
  using Pins = TrainingSearch;
  Rows<Pins> rows{
      option("tp", &Pins::tp, {.help = "GPUs that split each layer"}),
      option("cp", &Pins::cp, {.help = "GPUs that split each sequence"}),
      option("pp", &Pins::pp, {.help = "pipeline stages"}),
      option("dp", &Pins::dp, {.help = "copies of the model that split the batch"}),
      option("ep", &Pins::ep, {.help = "groups of experts; divides tp x cp x dp"}),
      option("virtual_stages", &Pins::virtual_stages,
             {.help = "chunks of layers on a pipeline rank; 1 is plain 1F1B"}),
      option("micro_batch", &Pins::micro_batch, {.help = "sequences in one forward pass"}),
      option("sharding", &Pins::sharding,
             {.metavar = "KIND", .help = "none, zero1, zero2 or fsdp"}),
      option("recompute", &Pins::recompute,
             {.metavar = "KIND", .help = "none, selective or full"})};
  for (Row<Pins>& row : rows) row.cause = Cause::layout_freedom;
  return rows;
}

}  // namespace

const Rows<TrainingJob>& training_job_rows() {
  static const Rows<TrainingJob> rows =
      group<TrainingJob>(
          question_heading,
          {{model_option()},
           option("seq_len", &TrainingJob::seq_len,
                  {.metavar = "TOKENS",
                   .help = "in one sequence, which a language model needs; 8k is 8,192",
                   .cause = Cause::workload,
                   .usual = "a whole sample"}),
           option("global_batch", &TrainingJob::global_batch,
                  {.help = "sequences or samples in a step",
                   .cause = Cause::workload,
                   .required = true}),
           option("tokens", &TrainingJob::tokens,
                  {.metavar = "COUNT",
                   .help = "the budget, as in 300B or 15T, for days and dollars",
                   .range = token_budget,
                   .number = &Field::large_number})}) +
      group("recipe", recipe_rows()) +
      group("failures", under(&TrainingJob::reliability, reliability_rows()));
  return rows;
}

const Rows<TrainingSearch>& training_search_rows() {
  static const Rows<TrainingSearch> rows =
      group<TrainingSearch>(question_heading,
                            {option("gpus", &TrainingSearch::gpus,
                                    {.help = "exactly this many: tp x cp x pp x dp",
                                     .cause = Cause::limits,
                                     .range = training_gpus,
                                     .required = true})}) +
      group("layout (a flag pins its value, and the rest is searched)", pin_rows()) +
      Rows<TrainingSearch>{option("threads", &TrainingSearch::threads, threads_option())};
  return rows;
}

TrainingJob read_training_job(const Field& options, Model model, const Settings& settings) {
  const int seq_len = lists_operators(model) ? 1 : options["seq_len"].integer(1, largest_count);
  return read_rows(
      training_job_rows(), options,
      {.model = std::move(model), .seq_len = seq_len, .framework = {.settings = settings}});
}

TrainingSearch read_training_search(const Field& options, System system) {
  return read_rows(training_search_rows(), options, {.system = std::move(system)});
}

TrainingScenario read_training_scenario(const Field& options, const Settings& settings) {
  return {read_training_job(options, load_model(options["model"].text(), settings), settings),
          read_training_search(options, read_system(options["system"], options, settings))};
}

void check(const TrainingJob& job) {
  check(job.model);
  const Checker fields;
  if (std::ranges::count(training_formats, job.precision) == 0)
    fields.refuse("precision", "must be bf16, fp8, mxfp8 or nvfp4");
  fields.within("seq_len", job.seq_len, {1, 1 << 26});
  fields.within("global_batch", job.global_batch, training_batch);
  fields.within("tokens", job.tokens, token_budget);
  fields.within("lora_rank", job.lora_rank, {1, 4096});
  fields.within("kernel_speed", job.kernel_speed, speed_range);
  fields.within("step_overhead", job.step_overhead, {0, hour.base_units()});
  if (lists_operators(job.model)) {
    const std::string why =
        fmt::format(", since {} lists the operators of a sample", job.model.name);
    if (job.seq_len != 1) fields.refuse("seq_len", "must be 1 or left out" + why);
    if (job.task != Task::pretrain) fields.refuse("task", "must be pretrain" + why);
    if (!job.flash_attention) fields.refuse("flash_attention", "must be true" + why);
  }
  const Reliability& reliability = job.reliability;
  fields.within("gpu_mtbf", reliability.gpu_mtbf, {1, (1e6 * year).base_units()});
  fields.within("checkpoint_time", reliability.checkpoint_time, {1e-3, day.base_units()});
  fields.within("restart_time", reliability.restart_time, {0, (30 * day).base_units()});
}

void check(const TrainingSearch& search) {
  check(search.system);
  const Checker fields;
  fields.within("gpus", search.gpus, training_gpus);
  fields.within("tp", search.tp, training_gpus);
  fields.within("cp", search.cp, training_gpus);
  fields.within("pp", search.pp, training_gpus);
  fields.within("dp", search.dp, training_gpus);
  fields.within("ep", search.ep, training_gpus);
  fields.within("virtual_stages", search.virtual_stages, {1, 4096});
  fields.within("micro_batch", search.micro_batch, training_batch);
  fields.within("threads", search.threads, {1, 4096});
}

}  // namespace llmsim
