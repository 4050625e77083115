#include "training/account.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/names.hpp"
#include "economics/ownership.hpp"
#include "engines/novelty.hpp"
#include "options/training_options.hpp"
#include "specs/layout.hpp"
#include "specs/training_layout.hpp"
#include "training/failures.hpp"

namespace llmsim {
namespace {

std::string precision_name(Encoding encoding) { return to_string(Format{.encoding = encoding}); }

FlopRate peak_of(const TrainingSetup& setup) {
  return setup.training_device.device.unit(setup.resolved.precision).peak;
}

TrainingCost cost_of(Time time, const System& system, int gpus) {
  TrainingCost cost{.time = time};
  if (const auto power = metered_power(system, gpus)) cost.energy = *power * time;
  if (const auto rate = fleet_cost(system, gpus)) cost.money = *rate * time;
  return cost;
}

/// Empty for NVIDIA's, on which the features that name no vendor were measured.
std::string other_vendors_chips(Architecture architecture) {
  switch (architecture) {
    case Architecture::cdna3:
    case Architecture::cdna4:
    case Architecture::cdna5:
      return "AMD GPUs";
    case Architecture::gaudi:
      return "Gaudi";
    case Architecture::tpu:
      return "TPUs";
    case Architecture::trainium:
      return "Trainium";
    default:
      return {};
  }
}

/// Kernels and collectives are each vendor's own, so a run on one's chips vouches for no other's.
void add_vendor_features(std::set<std::string>& features, const ResolvedTrainingJob& resolved,
                         const TrainingLayout& layout, const System& system) {
  const std::string chips = other_vendors_chips(system.gpu.architecture);
  if (chips.empty()) return;
  const auto add_if = [&](bool used, std::string_view feature) {
    if (used) features.insert(fmt::format("{} on {}", feature, chips));
  };
  add_if(true, precision_name(resolved.precision) + " training");
  add_if(!resolved.frozen(), "training of all the weights");
  add_if(layout.gpus() > system.scale_up.domain, "training across domains");
  add_if(layout.tp * layout.cp * layout.pp > 1 || layout.sharding == Sharding::fsdp,
         "a sharded model");
  add_if(has_experts(resolved.job.model), "experts");
}

Novelty training_novelty(const TrainingSetup& setup, const TrainingLayout& layout) {
  const Evidence& evidence = setup.framework.evidence;
  Novelty novelty = novelty_of(setup.system, familiarity(evidence, "training", setup.system));
  add_novelty(novelty, evidence.training, setup.resolved.parameters,
              features_of(setup.resolved, layout, setup.system, setup.framework.base));
  return novelty;
}

void complete(TrainingPoint& point, const TrainingSetup& setup) {
  const ResolvedTrainingJob& resolved = setup.resolved;
  const int gpus = point.layout.gpus();
  point.projected = !setup.framework.projected.empty();
  point.step = point.parts.total();
  point.tok_s_per_gpu = resolved.step_tokens() / gpus / point.step.in(second);
  point.mfu =
      resolved.step_tokens() * resolved.flops_per_token / (gpus * peak_of(setup) * point.step);
  if (resolved.job.kernel_speed > 1 && point.mfu > 1) {
    throw InputError(fmt::format("--kernel-speed: {:g} would beat the dense peak of {}; give less",
                                 resolved.job.kernel_speed, setup.system.name));
  }
  if (resolved.job.tokens)
    point.cost =
        cost_of(*resolved.job.tokens / resolved.step_tokens() * point.step, setup.system, gpus);

  // The measured errors are those of language models, and say nothing of other networks.
  if (lists_operators(resolved.job.model)) {
    point.samples_per_s = point.tok_s_per_gpu * gpus;
    return;
  }
  const double unmeasured =
      constants_for<ServingConstants>(setup.framework, setup.system.gpu.architecture)
          .unmeasured_spread;
  if (const auto spread = spread_of(setup.framework.evidence, {mode_of(resolved), "step_s"},
                                    training_novelty(setup, point.layout), unmeasured)) {
    point.step_interval = around(point.step, *spread);
  }
}

void add_model_assumptions(std::vector<std::string>& lines, const ResolvedTrainingJob& resolved) {
  const TrainingJob& job = resolved.job;
  if (!job.model.assumption.empty())
    lines.push_back(
        fmt::format("The shape of {} is assumed: {}", job.model.name, job.model.assumption));
  if (resolved.frozen()) {
    lines.push_back(fmt::format(
        "Adapters of rank {} learn on the attention projections; the rest is frozen in {}.",
        job.lora_rank, precision_name(resolved.precision)));
  }
  if (job.task != Task::pretrain)
    lines.emplace_back(
        "Examples are taken as packed into full sequences, as in the measured runs.");
  if (job.kernel_speed != 1 || lists_operators(job.model)) {
    lines.push_back(fmt::format(
        "Kernels run at {:g} times the framework's speed on language models (--kernel-speed).",
        job.kernel_speed));
  }
  if (job.step_overhead) {
    lines.push_back(fmt::format("Each step has a fixed {:g} ms, in place of the framework's.",
                                job.step_overhead->in(millisecond)));
  }
  if (resolved.heads > 1) lines.emplace_back("The multi-token prediction layers are trained too.");
  if (has_experts(job.model)) {
    lines.push_back(fmt::format("Routing is {}. Nearly all measured runs balanced or capped it.",
                                routing_names[static_cast<std::size_t>(job.routing)]));
  }
}

std::vector<std::string> training_assumptions(const TrainingSetup& setup) {
  const ResolvedTrainingJob& resolved = setup.resolved;
  const System& system = setup.system;
  std::vector<std::string> lines = engine_assumptions(
      system, "framework", setup.framework, setup.framework.evidence.training, setup.asked);
  if (resolved.precision != resolved.job.precision) {
    lines.push_back(fmt::format("{} cannot multiply {}, and trains in {}.", system.name,
                                precision_name(resolved.job.precision),
                                precision_name(resolved.precision)));
  }
  const bool listed = lists_operators(resolved.job.model);
  lines.push_back(
      fmt::format("The layers' matmuls are {} and attention is {}; {}, and Adam's state is FP32.",
                  precision_name(resolved.precision), resolved.job.fp8_attention ? "fp8" : "bf16",
                  listed ? "an operator that names a format keeps it"
                         : "embeddings, head, routers and norms are 16-bit"));
  lines.push_back(
      fmt::format("MFU counts {:.{}g} GFLOP a {}, against a dense peak of {:.0f} TFLOP/s.",
                  resolved.flops_per_token.in(1e9 * flop), listed ? 5 : 4,
                  listed ? "sample" : "token, with causal attention and no recomputation",
                  peak_of(setup).in(teraflop / second)));
  add_model_assumptions(lines, resolved);
  if (resolved.job.tokens) {
    lines.push_back(price_assumption(system));
    lines.push_back(fmt::format(
        "Energy is at the meter: servers at {:.3g}% of their rated power, and a PUE of {:.3g}.",
        100 * system.costs.load, system.costs.pue));
  }
  const Reliability& reliability = resolved.job.reliability;
  lines.push_back(fmt::format(
      "A GPU fails every {:g} hours; a checkpoint takes {:g} s and a restart {:g} minutes.",
      reliability.gpu_mtbf.in(hour), reliability.checkpoint_time.in(second),
      reliability.restart_time.in(minute)));
  return lines;
}

}  // namespace

TrainingSetup make_training_setup(const TrainingJob& job, const System& system) {
  const EngineChoice& choice = job.framework;
  TrainingSetup setup{
      .resolved = resolve(job, system.gpu),
      .system = system,
      .framework = load_engine(choice.name.value_or(default_framework), choice.settings)};
  const Engine& framework = setup.framework;
  require_purpose(framework, Purpose::training);
  if (choice.as_of) setup.asked = parse_month(*choice.as_of, "--as-of");
  const Encoding precision = setup.resolved.precision;
  setup.training_device = in_training(
      bare_device(system, framework),
      constants_for<TrainingConstants>(framework, system.gpu.architecture,
                                       training_variants(precision)),
      precision, framework_age(framework.evidence.training, framework.base, setup.asked));
  return setup;
}

std::string mode_of(const ResolvedTrainingJob& resolved) {
  return has_experts(resolved.job.model) ? "MoE training" : "dense training";
}

std::set<std::string> features_of(const ResolvedTrainingJob& resolved, const TrainingLayout& layout,
                                  const System& system, const std::string& framework) {
  const TrainingJob& job = resolved.job;
  std::set<std::string> features = features_of(job.model);
  const auto add_if = [&](bool used, std::string feature) {
    if (used) features.insert(std::move(feature));
  };
  const int domain = system.scale_up.domain;
  features.insert(precision_name(resolved.precision) + " training");
  add_if(has_experts(job.model), "experts under " + framework);
  add_if(layout.pp > 1, "a pipeline under " + framework);
  add_if(layout.pp > 1 && layout.sharding >= Sharding::zero2,
         "a pipeline with sharded gradients under " + framework);
  add_if(layout.tp > 8, "tensor parallelism beyond 8 GPUs");
  add_if(layout.tp > domain, "tensor parallelism across domains");
  add_if(layout.cp > 8, "context parallelism beyond 8 GPUs");
  add_if(layout.ep > 64, "expert parallelism beyond 64 GPUs");
  add_if(layout.gpus() > 16'384, "more than 16384 GPUs");
  add_if(job.seq_len > 65'536, "sequences beyond 64k tokens");
  add_if(lists_operators(job.model), "a model that lists its operators");
  add_if(resolved.edited != nullptr, "an edited cost graph");
  add_vendor_features(features, resolved, layout, system);
  return features;
}

Training account_for(const TrainingSetup& setup, std::vector<TrainingPoint> points) {
  for (TrainingPoint& point : points) complete(point, setup);
  const TrainingPoint& best = points.front();
  const int gpus = best.layout.gpus();
  Training training{.failures = failures_of(setup.resolved.job.reliability, gpus),
                    .framework = setup.framework.name,
                    .price_estimated = price_is_estimated(setup.system),
                    .flops_per_token = setup.resolved.flops_per_token,
                    .assumptions = training_assumptions(setup),
                    .caveats = training_novelty(setup, best.layout).reasons};
  if (best.samples_per_s)
    training.caveats = {"the framework's constants are fitted to language models alone"};
  Failures& failures = training.failures;
  if (best.cost && failures.useful_share > 0)
    failures.cost = cost_of(best.cost->time / failures.useful_share, setup.system, gpus);
  training.points = std::move(points);
  return training;
}

}  // namespace llmsim
