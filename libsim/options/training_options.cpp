#include "options/training_options.hpp"

#include <algorithm>
#include <utility>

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
constexpr Range token_budget{1, 1e20};

Encoding read_training_precision(const Field& field) {
  const std::string word = folded(field.text());
  if (word == "fp16") return Encoding::bf16;
  if (word == "fp4") return Encoding::nvfp4;
  return training_formats.at(
      field.choice(std::to_array<std::string_view>({"bf16", "fp8", "mxfp8", "nvfp4"})));
}

Reliability read_reliability(const Field& options) {
  const Reliability usual;
  const auto time = [&](std::string_view key, Time fallback) {
    return amount_at<Time>(options, key).value_or(fallback);
  };
  return {.gpu_mtbf = time("gpu_mtbf", usual.gpu_mtbf),
          .checkpoint_time = time("checkpoint_time", usual.checkpoint_time),
          .restart_time = time("restart_time", usual.restart_time)};
}

}  // namespace

TrainingJob read_training_job(const Field& options, Model model, const Settings& settings) {
  const TrainingJob usual;
  return {
      .model = std::move(model),
      .task = choice_at<Task>(options, "task", task_names).value_or(usual.task),
      .precision =
          if_given(options, "precision", read_training_precision).value_or(usual.precision),
      .seq_len = options["seq_len"].integer(1, largest_count),
      .global_batch = options["global_batch"].integer(1, largest_count),
      .tokens = if_given(options, "tokens",
                         [](const Field& field) { return field.large_number(token_budget); }),
      .lora_rank = count_at(options, "lora_rank").value_or(usual.lora_rank),
      .fp8_attention = flag_at(options, "fp8_attention").value_or(usual.fp8_attention),
      .flash_attention = flag_at(options, "flash_attention").value_or(usual.flash_attention),
      .sequence_parallel = flag_at(options, "sequence_parallel").value_or(usual.sequence_parallel),
      .routing = choice_at<Routing>(options, "routing", routing_names).value_or(usual.routing),
      .mtp = flag_at(options, "mtp").value_or(usual.mtp),
      .framework = {.name = text_at(options, "framework"),
                    .as_of = text_at(options, "as_of"),
                    .settings = settings},
      .reliability = read_reliability(options)};
}

TrainingSearch read_training_search(const Field& options, System system) {
  return {.system = std::move(system),
          .gpus = options["gpus"].integer(1, most_training_gpus),
          .tp = count_at(options, "tp"),
          .cp = count_at(options, "cp"),
          .pp = count_at(options, "pp"),
          .dp = count_at(options, "dp"),
          .ep = count_at(options, "ep"),
          .virtual_stages = count_at(options, "virtual_stages"),
          .micro_batch = count_at(options, "micro_batch"),
          .sharding = choice_at<Sharding>(options, "sharding", sharding_names),
          .recompute = choice_at<Recompute>(options, "recompute", recompute_names),
          .threads = count_at(options, "threads")};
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
