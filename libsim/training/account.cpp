#include "training/account.hpp"

#include <fmt/format.h>

#include <utility>

#include "economics/ownership.hpp"
#include "specs/layout.hpp"
#include "specs/names.hpp"
#include "specs/novelty.hpp"
#include "specs/training_layout.hpp"
#include "specs/training_options.hpp"
#include "training/failures.hpp"

namespace llmsim {
namespace {

std::string precision_name(Encoding encoding) { return to_string(Format{.encoding = encoding}); }

FlopRate peak_of(const Campaign& campaign) {
  return campaign.trainer.device.unit(campaign.course.precision).peak;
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
      return "AMD GPUs";
    case Architecture::gaudi:
      return "Gaudi";
    case Architecture::tpu:
      return "TPUs";
    default:
      return {};
  }
}

/// Kernels and collectives are each vendor's own, so a run on one's chips vouches for no other's.
void add_vendor_features(std::set<std::string>& features, const Course& course,
                         const TrainingLayout& layout, const System& system) {
  const std::string chips = other_vendors_chips(system.gpu.architecture);
  if (chips.empty()) return;
  const auto add_if = [&](bool used, std::string_view feature) {
    if (used) features.insert(fmt::format("{} on {}", feature, chips));
  };
  add_if(true, precision_name(course.precision) + " training");
  add_if(!course.frozen(), "training of all the weights");
  add_if(layout.gpus() > system.scale_up.domain, "training across domains");
  add_if(layout.tp * layout.cp * layout.pp > 1 || layout.sharding == Sharding::fsdp,
         "a sharded model");
  add_if(has_experts(course.job.model), "experts");
}

Novelty training_novelty(const Campaign& campaign, const TrainingLayout& layout) {
  const Evidence& evidence = campaign.framework.evidence;
  Novelty novelty = novelty_of(campaign.system, familiarity(evidence, "training", campaign.system));
  add_novelty(novelty, evidence.training, campaign.course.parameters,
              features_of(campaign.course, layout, campaign.system, campaign.framework.base));
  return novelty;
}

void complete(TrainingPoint& point, const Campaign& campaign) {
  const Course& course = campaign.course;
  const int gpus = point.layout.gpus();
  point.projected = !campaign.framework.projected.empty();
  point.step = point.parts.total();
  point.tok_s_per_gpu = course.step_tokens() / gpus / point.step.in(second);
  point.mfu =
      course.step_tokens() * course.flops_per_token / (gpus * peak_of(campaign) * point.step);
  if (course.job.tokens)
    point.cost =
        cost_of(*course.job.tokens / course.step_tokens() * point.step, campaign.system, gpus);

  const double unmeasured =
      constants_for<ServingConstants>(campaign.framework, campaign.system.gpu.architecture)
          .unmeasured_spread;
  if (const auto spread = spread_of(campaign.framework.evidence, mode_of(course), "step_s",
                                    training_novelty(campaign, point.layout), unmeasured)) {
    point.step_interval = around(point.step, *spread);
  }
}

void add_model_assumptions(std::vector<std::string>& lines, const Course& course) {
  const TrainingJob& job = course.job;
  if (!job.model.assumption.empty())
    lines.push_back(
        fmt::format("The shape of {} is assumed: {}", job.model.name, job.model.assumption));
  if (course.frozen()) {
    lines.push_back(fmt::format(
        "Adapters of rank {} learn on the attention projections; the rest is frozen in {}.",
        job.lora_rank, precision_name(course.precision)));
  }
  if (job.task != Task::pretrain)
    lines.emplace_back(
        "Examples are taken as packed into full sequences, as in the measured runs.");
  if (course.heads > 1) lines.emplace_back("The multi-token prediction layers are trained too.");
  if (has_experts(job.model)) {
    lines.push_back(fmt::format("Routing is {}. Nearly all measured runs balanced or capped it.",
                                routing_names[static_cast<std::size_t>(job.routing)]));
  }
}

std::vector<std::string> training_assumptions(const Campaign& campaign) {
  const Course& course = campaign.course;
  const System& system = campaign.system;
  std::vector<std::string> lines =
      engine_assumptions(system, "framework", campaign.framework,
                         campaign.framework.evidence.training, campaign.asked);
  if (course.precision != course.job.precision) {
    lines.push_back(fmt::format("{} cannot multiply {}, and trains in {}.", system.name,
                                precision_name(course.job.precision),
                                precision_name(course.precision)));
  }
  lines.push_back(fmt::format(
      "The layers' matmuls are {} and attention is {}; embeddings, head, routers and norms are "
      "16-bit, and Adam's state is FP32.",
      precision_name(course.precision), course.job.fp8_attention ? "fp8" : "bf16"));
  lines.push_back(
      fmt::format("MFU counts {:.4g} GFLOP a token, with causal attention and no recomputation, "
                  "against a dense peak of {:.0f} TFLOP/s.",
                  course.flops_per_token.in(1e9 * flop), peak_of(campaign).in(teraflop / second)));
  add_model_assumptions(lines, course);
  if (course.job.tokens) {
    lines.push_back(price_assumption(system));
    lines.push_back(fmt::format(
        "Energy is at the meter: servers at {:.3g}% of their rated power, and a PUE of {:.3g}.",
        100 * system.costs.load, system.costs.pue));
  }
  const Reliability& reliability = course.job.reliability;
  lines.push_back(fmt::format(
      "A GPU fails every {:g} hours; a checkpoint takes {:g} s and a restart {:g} minutes.",
      reliability.gpu_mtbf.in(hour), reliability.checkpoint_time.in(second),
      reliability.restart_time.in(minute)));
  return lines;
}

}  // namespace

Campaign make_campaign(const TrainingJob& job, const System& system) {
  const EngineChoice& choice = job.framework;
  Campaign campaign{
      .course = settle(job, system.gpu),
      .system = system,
      .framework = load_engine(choice.name.value_or(default_framework), choice.settings)};
  const Engine& framework = campaign.framework;
  require_purpose(framework, Purpose::training);
  if (choice.as_of) campaign.asked = parse_month(*choice.as_of, "--as-of");
  const Encoding precision = campaign.course.precision;
  campaign.trainer = in_training(
      bare_device(system, framework),
      constants_for<TrainingConstants>(framework, system.gpu.architecture,
                                       training_variants(precision)),
      precision, framework_age(framework.evidence.training, framework.base, campaign.asked));
  return campaign;
}

std::string mode_of(const Course& course) {
  return has_experts(course.job.model) ? "MoE training" : "dense training";
}

std::set<std::string> features_of(const Course& course, const TrainingLayout& layout,
                                  const System& system, const std::string& framework) {
  const TrainingJob& job = course.job;
  std::set<std::string> features = features_of(job.model);
  const auto add_if = [&](bool used, std::string feature) {
    if (used) features.insert(std::move(feature));
  };
  const int domain = system.scale_up.domain;
  features.insert(precision_name(course.precision) + " training");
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
  add_vendor_features(features, course, layout, system);
  return features;
}

Training account_for(const Campaign& campaign, std::vector<TrainingPoint> points) {
  for (TrainingPoint& point : points) complete(point, campaign);
  const TrainingPoint& best = points.front();
  const int gpus = best.layout.gpus();
  Training training{.failures = failures_of(campaign.course.job.reliability, gpus),
                    .framework = campaign.framework.name,
                    .price_estimated = price_is_estimated(campaign.system),
                    .flops_per_token = campaign.course.flops_per_token,
                    .assumptions = training_assumptions(campaign),
                    .caveats = training_novelty(campaign, best.layout).reasons};
  Failures& failures = training.failures;
  if (best.cost && failures.useful_share > 0)
    failures.cost = cost_of(best.cost->time / failures.useful_share, campaign.system, gpus);
  training.points = std::move(points);
  return training;
}

}  // namespace llmsim
