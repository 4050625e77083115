#include <cmath>

#include "serving_fixtures.hpp"
#include "specs/training_layout.hpp"
#include "training/failures.hpp"
#include "training_fixtures.hpp"

namespace llmsim::test {
namespace {

// Llama 2 7B: 32 layers of 4 x 4,096^2 + 3 x 4,096 x 11,008, two tables of 32,000 x 4,096, and
// 2 x 32 + 1 norms of 4,096.
constexpr double llama_layers = 32 * 202'375'168.0;
constexpr double llama_table = 131'072'000;
constexpr double llama_norms = 266'240;
constexpr double llama_total = llama_layers + 2 * llama_table + llama_norms;
// A token of 4,096 sees 4,097 / 2 keys, in 2 products of 2 x 4,096 FLOPs, 3 passes and 32 layers.
constexpr double llama_attention = 6.0 * 32 * 4096 * 4097;

double flops_a_token(const TrainingJob& job) {
  return trained(job, pinned_to({}, roomy_h100())).flops_per_token.in(flop);
}

/// With next to no output head, and no waiting for the host, its stages are alike.
TrainingJob even_llama(int global_batch) {
  return training_job("llama-2-7b", 4096, global_batch,
                      {{"model.vocab", "8"}, {"engine.training.launch_time", "0 us"}});
}

}  // namespace

TEST_CASE("a token costs 6 FLOPs for each multiplied parameter, plus causal attention") {
  CHECK_THAT(flops_a_token(training_job("llama-2-7b", 4096, 1)),
             WithinRel(6 * (llama_layers + llama_table) + llama_attention, 1e-12));
  // Mixtral: attention, the router, and 2 of 8 experts.
  const double active = 32.0 * 4096 * (6144 + 4096 + 8 + 2 * 3 * 14'336) + llama_table;
  CHECK_THAT(flops_a_token(training_job("mixtral-8x7b", 4096, 1)),
             WithinRel(6 * active + llama_attention, 1e-12));
}

TEST_CASE("LoRA has gradients and optimizer state for its adapters alone") {
  TrainingJob job = training_job("llama-2-7b", 4096, 1);
  job.task = Task::lora;
  const double adapters = 32 * 16 * ((4096 + 3 * 4096) + (4096 + 4096));
  CHECK_THAT(flops_a_token(job),
             WithinRel(4 * (llama_layers + llama_table) + 6 * adapters + llama_attention, 1e-12));
  const TrainingMemory memory = point_at(job, {}).memory;
  CHECK(memory.weights.in(byte) == 2 * (llama_total + adapters));
  CHECK(memory.gradients.in(byte) == 4 * adapters);
  CHECK(memory.optimizer.in(byte) == 12 * adapters);
}

TEST_CASE("a parameter takes 18 bytes, or 16 with 16-bit gradients") {
  const auto [framework, bytes] =
      GENERATE(table<std::string, double>({{"megatron", 18}, {"mlperf", 16}}));
  TrainingJob job = training_job("llama-2-7b", 4096, 1);
  job.framework.name = framework;
  job.precision = GENERATE(Encoding::bf16, Encoding::fp8);
  const TrainingMemory memory = point_at(job, {}).memory;
  CHECK((memory.weights + memory.gradients + memory.optimizer).in(byte) == bytes * llama_total);
}

TEST_CASE("each ZeRO stage divides one more kind of state") {
  constexpr double eighth = 1.0 / 8;
  constexpr double gathered = eighth + 2.0 / 32;  // Two of the 32 layers are whole.
  const auto [sharding, weights, gradients, optimizer] = GENERATE_COPY(
      table<Sharding, double, double, double>({{Sharding::none, 1, 1, 1},
                                               {Sharding::zero1, 1, 1, eighth},
                                               {Sharding::zero2, 1, gathered, eighth},
                                               {Sharding::fsdp, gathered, gathered, eighth}}));
  const TrainingMemory memory =
      point_at(training_job("llama-2-7b", 4096, 8), {.dp = 8, .sharding = sharding}).memory;
  CHECK_THAT(memory.weights.in(byte), WithinRel(weights * 2 * llama_total, 1e-12));
  CHECK_THAT(memory.gradients.in(byte), WithinRel(gradients * 4 * llama_total, 1e-12));
  CHECK_THAT(memory.optimizer.in(byte), WithinRel(optimizer * 12 * llama_total, 1e-12));
}

TEST_CASE("an expert with one copy keeps all its optimizer state") {
  const double expert = 32.0 * 3 * 4096 * 14'336;
  const double dense = 32.0 * 4096 * (6144 + 4096 + 8) + 2 * llama_table + llama_norms;
  const TrainingMemory memory =
      point_at(training_job("mixtral-8x7b", 4096, 8), {.dp = 8, .ep = 8}).memory;
  CHECK(memory.weights.in(byte) == 2 * (dense + expert));
  CHECK(memory.optimizer.in(byte) == 12 * (dense / 8 + expert));
}

TEST_CASE("TP8 x DP2 keeps whole norms on each rank, and syncs through the NIC") {
  const TrainingJob job =
      training_job("llama-2-7b", 4096, 2, {{"engine.training.dp_exposure", "1"}});
  const TrainingLayout layout{.tp = 8, .dp = 2, .sharding = Sharding::none};
  const TrainingPoint point = point_at(job, layout);
  CHECK(point.memory.weights.in(2 * byte) - (llama_layers + 2 * llama_table) / 8 == 266'240);

  // Each of two ranks sends all its 16-bit gradients: 1.685 GB at 50 GB/s. NVLink would take 3.7
  // ms.
  const double sync = point.parts.dp_communication.in(millisecond);
  CHECK(sync >= 33.7);
  CHECK(sync <= 2 * 33.7);
  const auto sync_on = [&](const Settings& settings) {
    return point_at(job, layout, load_system("h100-sxm", settings))
        .parts.dp_communication.in(millisecond);
  };
  CHECK_THAT(sync_on({{"system.scale_up.bandwidth", "900 GB/s"}}), WithinRel(sync, 1e-9));
  CHECK_THAT(sync_on({{"system.scale_out.bandwidth", "25 GB/s"}}), WithinRel(2 * sync, 0.15));
}

TEST_CASE("the bubble is (p - 1) / (m v) of the work") {
  const int batches = GENERATE(4, 32);
  const int chunks = GENERATE(1, 2, 4);
  const StepParts parts = point_at(even_llama(batches), {.pp = 4, .virtual_stages = chunks}).parts;
  CHECK_THAT(parts.bubble / parts.compute, WithinRel(3.0 / (batches * chunks), 0.03));
  CHECK(point_at(even_llama(batches), {}).parts.bubble == Time{});
}

TEST_CASE("the fullest of uneven stages sets the pace") {
  // 32 layers on 5 stages are 7, 7, 6, 6 and 6.
  CHECK_THAT(point_at(even_llama(8), {.pp = 5}).parts.compute /
                 point_at(even_llama(8), {.pp = 4}).parts.compute,
             WithinRel(7.0 / 8, 0.005));
}

TEST_CASE("the first stage keeps p micro-batches in flight, and more when interleaved") {
  const auto kept = [](int batches, int chunks) {
    const TrainingLayout layout{.pp = 4, .virtual_stages = chunks, .recompute = Recompute::full};
    TrainingJob job = even_llama(batches);
    job.framework.settings.push_back({"engine.training.activation_share", "1"});
    // A micro-batch keeps 16-bit hidden states for the embedding and for each of 8 layers.
    return point_at(job, layout).memory.activations.in(9.0 * 4096 * 4096 * 2 * byte);
  };
  CHECK_THAT(kept(4, 1) - kept(2, 1), WithinAbs(2, 1e-9));
  CHECK(kept(64, 1) == kept(4, 1));
  // p (1 + (p - 1) / (p v)) = 5.5 (arXiv 2205.05198, section 4.2.3).
  CHECK_THAT(kept(64, 2) - kept(64, 1), WithinAbs(5.5 - 4, 1e-9));
}

TEST_CASE("recomputation trades time for memory") {
  const auto with = [](Recompute recompute) {
    return point_at(even_llama(1), {.recompute = recompute});
  };
  const TrainingPoint none = with(Recompute::none);
  const TrainingPoint selective = with(Recompute::selective);
  const TrainingPoint full = with(Recompute::full);
  CHECK(none.step < selective.step);
  CHECK(selective.step < full.step);
  CHECK(none.memory.activations > selective.memory.activations);
  CHECK(selective.memory.activations > full.memory.activations);
  // A fourth pass joins three.
  CHECK_THAT(full.parts.compute / none.parts.compute, WithinRel(4.0 / 3, 0.05));
}

TEST_CASE("a GPU without FP8 gains nothing from asking for it") {
  TrainingJob job = training_job("llama-3.2-1b", 4096, 1);
  const System a100 = load_system("a100-sxm");
  const Time plain = point_at(job, {}, a100).step;
  job.precision = Encoding::nvfp4;
  job.fp8_attention = true;
  CHECK(point_at(job, {}, a100).step == plain);
}

TEST_CASE("the checkpoint interval is near Young's, and is the best of a scan") {
  // 16,384 GPUs fail every 50,700 h / 16,384 = 11,140 s, and sqrt(2 x 40 x 11,140) = 944 s.
  const Failures failures = failures_of({}, 16'384);
  CHECK_THAT(failures.mtbf.in(second), WithinRel(11'140.0, 1e-4));
  CHECK_THAT(failures.checkpoint_interval.in(second), WithinRel(944.0, 0.08));
  // Young's formula is the limit for rare failures.
  CHECK_THAT(failures_of({}, 1).checkpoint_interval.in(second),
             WithinRel(std::sqrt(2 * 40 * 50'700.0 * 3600), 1e-3));

  const auto useful = [](double interval) {
    return (1 - (600 + interval / 2) / 11'140) / (1 + 40 / interval);
  };
  int best = 1;
  for (int interval = 2; interval < 11'140; ++interval) {
    if (useful(interval) > useful(best)) best = interval;
  }
  CHECK_THAT(failures.checkpoint_interval.in(second), WithinAbs(best, 1));
  CHECK_THAT(failures.useful_share, WithinRel(useful(best), 1e-5));
}

TEST_CASE("a token budget gives days, energy and dollars") {
  TrainingJob job = training_job("llama-2-7b", 4096, 256);
  job.tokens = 1e6 * 4096 * 256;  // A million steps.
  const TrainingSearch search =
      pinned_to({.dp = 64}, load_system("h100-sxm", {{"costs.usd_per_gpu_hour", "2"}}));
  const Training training = trained(job, search);
  const TrainingPoint& point = training.points.front();
  const double step = point.step.in(second);
  const double hours = 1e6 * step / 3600;
  const TrainingCost cost = point.cost.value_or(TrainingCost{});
  CHECK_THAT(cost.time.in(day), WithinRel(hours / 24, 1e-12));
  // At the meter: 700 W and 670 W of host, at 76% load and a PUE of 1.1.
  CHECK_THAT(cost.energy.value_or(Energy{}).in(watt * hour),
             WithinRel(64 * 1370 * 0.76 * 1.1 * hours, 1e-12));
  CHECK_THAT(cost.money.value_or(Money{}).in(dollar), WithinRel(64 * 2 * hours, 1e-12));
  CHECK_THAT(point.tok_s_per_gpu, WithinRel(4 * 4096 / step, 1e-12));
  CHECK_THAT(point.mfu, WithinRel(point.tok_s_per_gpu * 42.8645e9 / 989e12, 1e-5));
  CHECK_THAT(training.failures.cost.value_or(TrainingCost{}).time.in(hour),
             WithinRel(hours / training.failures.useful_share, 1e-12));

  job.reliability.gpu_mtbf = hour;  // The run fails every minute, and takes ten to restart.
  const Failures hopeless = trained(job, search).failures;
  CHECK(hopeless.useful_share == 0);
  CHECK_FALSE(hopeless.cost);
}

TEST_CASE("faster hardware never slows a training layout, and MFU stays below 1") {
  Dice dice(5);
  for (int tried = 0; tried < 150;) {
    const auto doubled = [&](int times) { return 1 << (dice.up_to(times + 1) - 1); };
    TrainingJob job{.model = dice.job().model,
                    .task = dice.pick<Task>({Task::pretrain, Task::sft, Task::lora}),
                    .precision = dice.pick<Encoding>(
                        {Encoding::bf16, Encoding::fp8, Encoding::mxfp8, Encoding::nvfp4}),
                    .seq_len = dice.pick<int>({128, 4096, 131'072}),
                    .global_batch = 512};
    const TrainingLayout layout{.tp = doubled(4),
                                .cp = doubled(3),
                                .pp = dice.up_to(9),
                                .dp = doubled(6),
                                .ep = doubled(3),
                                .virtual_stages = dice.up_to(3),
                                .micro_batch = doubled(2),
                                .sharding = static_cast<Sharding>(dice.pick<int>({0, 1, 2, 3})),
                                .recompute = static_cast<Recompute>(dice.pick<int>({0, 1, 2}))};
    if (!runs(job, layout)) continue;
    ++tried;
    System system = dice.system();
    system.gpu.hbm_capacity = 100 * terabyte;
    CAPTURE(job.model.name, system.name, job.seq_len, as_flags(layout));
    const TrainingPoint point = point_at(job, layout, system);
    CHECK(point.mfu > 0);
    CHECK(point.mfu < 1);

    std::vector<System> faster(4, system);
    for (auto& [arithmetic, rate] : faster[0].gpu.peak) rate *= 1.5;
    faster[1].gpu.hbm_bandwidth *= 1.5;
    faster[2].scale_up.bandwidth *= 1.5;
    faster[3].scale_out.bandwidth *= 1.5;
    for (const System& better : faster)
      CHECK(point_at(job, layout, better).step / point.step <= 1 + 1e-12);
  }
}

}  // namespace llmsim::test
