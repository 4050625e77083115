#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cluster/profiles.hpp"
#include "kernels/fabric.hpp"
#include "kernels/matmul.hpp"
#include "llmsim/serving.hpp"
#include "llmsim/training.hpp"
#include "specs/checker.hpp"
#include "specs/training_layout.hpp"

namespace llmsim {
namespace {

constexpr int profile_tokens = 1024;

int power_of_two_within(int gpus, int most) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(gpus, most))));
}

Expectation expect_compute(const System& system, const Device& bare) {
  Expectation compute{.metric = "fp8_tflops", .part = "compute"};
  if (!system.gpu.peak.contains(Arithmetic::fp8)) {
    compute.method = system.name + " has no FP8 arithmetic";
    return compute;
  }
  compute.method = "an 8192 x 8192 x 8192 matmul of FP8 inputs";
  compute.value = fp8_matmul_rate(bare).in(teraflop / second);
  compute.ceiling = system.gpu.peak.at(Arithmetic::fp8).in(teraflop / second);
  return compute;
}

Expectation expect_all_reduce(const System& system, const Device& device, int gpus, int mebibytes) {
  Expectation link{.metric = all_reduce_metric(mebibytes),
                   .part = mebibytes == scored_mebibytes ? "interconnect" : "",
                   .method = "one GPU has nothing to reduce with"};
  if (gpus == 1) return link;
  const Placement group = place(gpus, system.scale_up.domain);
  const Bytes size = mebibytes * mebibyte;
  const auto bus_bandwidth = [&](Time time) {
    return (2 * (1 - 1 / group.ranks) * size / time).in(gigabyte / second);
  };
  link.method = fmt::format("NCCL's bus bandwidth for {} MiB on {} GPUs", mebibytes, gpus);
  link.value = bus_bandwidth(all_reduce_time(device, gpus, size));
  link.ceiling = bus_bandwidth(wire_time(system, gpus, static_cast<int>(group.domains), size));
  return link;
}

}  // namespace

std::string all_reduce_metric(int mebibytes) {
  return fmt::format("all_reduce_{}mb_gb_per_s", mebibytes);
}

std::string batch_metric(int batch) { return fmt::format("infer_batch_{}_requests_per_s", batch); }

TrainingScenario training_profile(const System& system, int gpus, bool large) {
  return {.job = {.model = load_model(large ? "gpt3-175b" : "llama-2-7b"),
                  .precision = Encoding::fp8,
                  .seq_len = large ? 2048 : 4096,
                  .global_batch = large ? 256 : 128},
          .search = {.system = system, .gpus = power_of_two_within(gpus, large ? 64 : 16)}};
}

ServingProfile serving_profile(const System& system, int gpus, int batch,
                               const std::string& engine) {
  return {
      .job = {.model = load_model("llama-3.3-70b"),
              .workload = {.isl = profile_tokens, .osl = profile_tokens},
              .precision = {.weights = Format{.encoding = Encoding::fp8}},
              .engine = {.name = engine.empty() ? std::nullopt : std::optional(engine)}},
      .deployment = {
          .system = system, .layout = {.tp = power_of_two_within(gpus, 8)}, .concurrency = batch}};
}

ProfileRun run_training_profile(const System& system, int gpus, bool large) {
  const auto [job, search] = training_profile(system, gpus, large);
  const int used = search.gpus;
  const Outcome<Training> outcome = train(job, search);
  if (const auto* infeasible = std::get_if<Infeasible>(&outcome))
    return {.method = fmt::format("{} cannot fit on {} GPUs: {}", job.model.name, used,
                                  infeasible->reason)};
  const TrainingPoint& best = std::get<Training>(outcome).points.front();
  return {.method = fmt::format(
              "{} in Megatron on {} GPUs, at FP8 if they have it, {} sequences of {} tokens: {}",
              job.model.name, used, job.global_batch, job.seq_len, as_flags(best.layout)),
          .value = best.tok_s_per_gpu,
          .tok_s_per_gpu = best.tok_s_per_gpu,
          .ceiling = best.tok_s_per_gpu / best.mfu};
}

ProfileRun run_serving_profile(const System& system, int gpus, int batch,
                               const std::string& engine) {
  auto [job, deployment] = serving_profile(system, gpus, batch, engine);
  const int tp = deployment.layout.tp;
  const Outcome<Estimate> outcome = estimate(job, deployment);
  if (const auto* infeasible = std::get_if<Infeasible>(&outcome))
    return {.method = fmt::format("{} cannot fit on {} GPUs: {}", job.model.name, tp,
                                  infeasible->reason)};
  const Estimate& served = std::get<Estimate>(outcome);
  job.engine.name = "weights-only";
  const Outcome<Estimate> bound = estimate(job, deployment);
  return {.method = fmt::format("{} at FP8 in {} at TP{}, {} tokens in and out, batch {}",
                                job.model.name, served.engine, tp, profile_tokens, batch),
          .value = served.point.requests_per_s,
          .tok_s_per_gpu = served.point.output_tok_s_per_gpu,
          .ceiling = std::get<Estimate>(bound).point.requests_per_s};
}

FlopRate fp8_matmul_rate(Device device) {
  constexpr double side = matmul_side;
  device.matrix[static_cast<std::size_t>(Encoding::fp8)].matmul.input_passes = 0;
  return 2 * side * side * side * flop /
         matmul_cost({side, side, Encoding::fp8, byte}, side, device).time;
}

Time all_reduce_time(const Device& device, int gpus, Bytes size) {
  const Placement group = place(gpus, device.scale_up.domain);
  return collective_cost({CollectiveKind::all_reduce, group}, size, device).time;
}

Time wire_time(const System& system, int gpus, int domains, Bytes size) {
  const Device ideal = at_speed_of_light(bare_device(system, load_engine(system.engine)));
  return collective_cost({CollectiveKind::all_reduce, {1.0 * gpus, 1.0 * domains}}, size, ideal)
      .time;
}

std::vector<Expectation> cluster_expect(const System& system, int gpus) {
  return expected_under(system, gpus, {});
}

std::vector<Expectation> expected_under(const System& system, int gpus, const std::string& engine) {
  check(system);
  Checker().within("gpus", gpus, {1, 1 << 20});
  const Device device = bare_device(system, load_engine(system.engine));
  std::vector<Expectation> all{expect_compute(system, device)};
  for (const int mebibytes : all_reduce_mebibytes)
    all.push_back(expect_all_reduce(system, device, gpus, mebibytes));
  all.push_back({.metric = "variation",
                 .part = "stability",
                 .method = "the coefficient of variation over 10 runs (assumed, not predicted)",
                 .value = healthy_variation});
  const double hbm = system.gpu.hbm_bandwidth.in(terabyte / second);
  all.push_back({.metric = "hbm_tb_per_s",
                 .part = "memory",
                 .method = "bytes read and written by a streaming kernel",
                 .value = device.copy.hbm_share * device.hbm.in(terabyte / second),
                 .ceiling = hbm});

  const auto add = [&](std::string metric, const char* part, const ProfileRun& run) {
    all.push_back({.metric = std::move(metric),
                   .part = part,
                   .method = run.method,
                   .value = run.value,
                   .ceiling = run.ceiling});
  };
  add("train_large_tok_s_per_gpu", "TRAIN_LARGE", run_training_profile(system, gpus, true));
  add("train_medium_tok_s_per_gpu", "TRAIN_MEDIUM", run_training_profile(system, gpus, false));
  for (const int batch : profile_batches)
    add(batch_metric(batch), "INFER_BATCH", run_serving_profile(system, gpus, batch, engine));
  // A lone user's requests all take the same time here, so every percentile is the mean.
  ProfileRun alone = run_serving_profile(system, gpus, 1, engine);
  if (alone.value) alone.value = 1 / *alone.value;
  if (alone.ceiling) alone.ceiling = 1 / *alone.ceiling;
  add("infer_latency_p99_s", "INFER_LATENCY", alone);
  return all;
}

}  // namespace llmsim
