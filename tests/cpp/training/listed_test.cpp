// Models that list their operators: their kernels, their counts and their training.

#include "kernels/listed.hpp"

#include <functional>

#include "serving_fixtures.hpp"
#include "specs_scratch.hpp"
#include "training_fixtures.hpp"

namespace llmsim::test {
namespace {

/// 1 PFLOP/s, 2 TB/s of HBM, 100 GB/s on the fabric and 50 GB/s to the host, with no latency.
Device round_device() {
  System system = load_system("h100-sxm");
  system.gpu.peak[Arithmetic::bf16] = 1000 * teraflop / second;
  system.gpu.hbm_bandwidth = 2 * terabyte / second;
  system.scale_up.bandwidth = 100 * gigabyte / second;
  return at_speed_of_light(bare_device(system, load_engine("megatron", {})));
}

Model listing(const std::string& operators) {
  const Scratch scratch;
  return load_model(
      scratch.write("m.yaml", "version: 1\nblocks:\n  - operators: [" + operators + "]\n"));
}

TrainingJob sample_job(Model model, int global_batch) {
  return {.model = std::move(model), .seq_len = 1, .global_batch = global_batch};
}

TrainingLayout replicated(int dp, int micro_batch) {
  return {.dp = dp, .micro_batch = micro_batch, .sharding = Sharding::none};
}

// 1,000,000 weights, and a table of 8,000,000 rows of 400 B.
const std::string small_matrix = "{matmul: {inputs: 1000, outputs: 1000}}";
const std::string large_table =
    "gather: {rows: 8M, width: 100, value_size: 4 B, lookups: 50, source: fabric}";

}  // namespace

TEST_CASE("a convolution multiplies by its whole window, and reads each input once") {
  const Device device = round_device();
  // 10 x 10,000 positions x 3 x 3 x 1,000 inputs x 1,024 outputs in whole tiles x 2 FLOPs.
  Convolution op{.inputs = 1000, .outputs = 1000, .positions = 10'000, .kernel = 3};
  CHECK_THAT(convolution_cost(op, 10, device).time.in(microsecond), WithinRel(1843.2, 1e-9));
  CHECK(convolution_cost(op, 10, device).bound == Bound::compute);

  // 90,000 weights, and 100,000 positions that each read 4 x 1,000 values and write 1,000.
  op.groups = 100;
  op.stride = 2;
  CHECK_THAT(convolution_cost(op, 10, device).time.in(microsecond), WithinRel(500.09, 1e-9));
  CHECK(convolution_cost(op, 10, device).bound == Bound::memory);

  // With a kernel of 1: 2 x 1,280 x 1,280 x 128,000 rows.
  CHECK_THAT(convolution_cost({1280, 1280, 12'800}, 10, device).time.in(microsecond),
             WithinRel(419.4304, 1e-9));
}

TEST_CASE("a group norm reads its input twice and writes it once") {
  CHECK(as_stream({.channels = 320, .positions = 4096}).traffic == 7'864'320 * byte);
  CHECK(summarize(listing(small_matrix + ", {group_norm: {channels: 320}}")).total_params ==
        1'000'640);
}

TEST_CASE("full attention pays for every query and key") {
  const FullAttention op{.heads = 10, .head_dim = 100, .queries = 1024, .keys = 4096};
  const double flops = 4.0 * 10 * 100 * 1024 * 4096;
  CHECK(2 * multiply_adds(op) == flops);
  // Then queries and outputs, and keys and values: 2 x (1,024 + 4,096) x 1,000 values of 2 B.
  CHECK_THAT(full_attention_cost(op, 100, round_device()).time.in(second),
             WithinRel(100 * (flops / 1e15 + 20.48e6 / 2e12), 1e-9));
}

TEST_CASE("a gather reads HBM, and then the fabric or the link to the host") {
  Device device = round_device();
  const auto micros = [&](const Gather& op) {
    const auto [gpu, fabric, host] = gather_cost(op, 1000, device);
    const auto rounded = [](Time time) { return std::lround(time.in(microsecond)); };
    return std::vector{rounded(gpu), rounded(fabric), rounded(host)};
  };
  // It reads 400 MB and writes 200 MB. Of what travels, three quarters are on other GPUs.
  Gather op{.rows = 1e9, .width = 1000, .value_size = 4 * byte, .lookups = 100};
  CHECK(micros(op) == std::vector<long>{300, 0, 0});
  op.source = GatherSource::fabric;
  op.ranks = 4;
  CHECK(micros(op) == std::vector<long>{300, 3000, 0});
  op.sums = 10;
  CHECK(micros(op) == std::vector<long>{210, 150, 0});
  op.source = GatherSource::host;
  CHECK(micros(op) == std::vector<long>{210, 0, 8000});
  device.tiers = {};
  CHECK_THAT(refusal([&] { return micros(op); }), ContainsSubstring("host_cache"));
}

TEST_CASE("the listed models have their published counts") {
  // Parameters outside sharded tables; GFLOP forward and in training. The parameters are those of
  // github.com/mlcommons/training, and the FLOPs were counted apart, from its shapes.
  const auto [name, parameters, forward, training] = GENERATE(
      table<std::string, double, double, double>({{"stable-diffusion-v2", 865'910'724, 804, 2410},
                                                  {"flux.1", 11.9e9, 20'300.0 / 3, 20'300},
                                                  {"bert-large", 340e6, 160, 480},
                                                  {"dlrm-dcnv2", 16.0e6, 0.0321, 0.096},
                                                  {"retinanet", 37.1e6, 402, 1170}}));
  const Model model = load_model(name);
  const ModelSummary summary = summarize(model);
  CHECK_THAT(static_cast<double>(summary.active_params), WithinRel(parameters, 0.03));
  CHECK_THAT(summary.forward_flops.value().in(1e9 * flop), WithinRel(forward, 0.03));
  CHECK_THAT(
      trained(sample_job(model, 1), pinned_to({}, roomy_h100())).flops_per_token.in(1e9 * flop),
      WithinRel(training, 0.03));
}

TEST_CASE("a table that learns is parameters, and a frozen one is data") {
  const ModelSummary dlrm = summarize(load_model("dlrm-dcnv2"));
  CHECK(dlrm.total_params - dlrm.active_params == 204'184'588LL * 128);
  const ModelSummary rgat = summarize(load_model("rgat"));
  CHECK_THAT(static_cast<double>(rgat.total_params), WithinRel(24.6e6, 0.03));
  CHECK_THAT(rgat.weights.in(gigabyte), WithinRel(560, 0.01));
  // One more sampled node is multiplied by one relation's 1,024 x 512.
  const ModelSummary more = summarize(load_model("rgat", {{"model.blocks.0.positions", "1001"}}));
  CHECK_THAT((more.forward_flops.value() - rgat.forward_flops.value()).in(flop),
             WithinRel(1'048'576, 1e-9));
}

TEST_CASE("a sharded table has no copies and no dense gradient") {
  TrainingJob job = sample_job(listing(small_matrix + ", {" + large_table + "}"), 80);
  const TrainingMemory memory = point_at(job, replicated(8, 10)).memory;
  CHECK(memory.weights.in(byte) == 400e6 + 2e6);
  CHECK(memory.gradients.in(byte) == 4e6);
  CHECK(memory.optimizer.in(byte) == 400e6 + 12e6);

  job.host_tables = true;
  const TrainingMemory offloaded = point_at(job, replicated(8, 10)).memory;
  CHECK(offloaded.allocated() + 800e6 * byte == memory.allocated());
  CHECK(offloaded.host.in(byte) == 800e6);
  System cramped = roomy_h100();
  cramped.host_cache.value().capacity = 700e6 * byte;
  CHECK_THAT(std::get<Infeasible>(train(job, {.system = cramped, .gpus = 8})).reason,
             ContainsSubstring("0.8 GB of host memory"));
}

TEST_CASE("a frozen operator runs once, and keeps nothing but its weights") {
  const auto point = [](const char* frozen) {
    const std::string op = "{convolution: {inputs: 100, outputs: 100, kernel: 3}, frozen: ";
    return point_at(sample_job(listing(op + frozen + "}"), 1), {});
  };
  CHECK_THAT(point("false").parts.compute / point("true").parts.compute, WithinRel(3, 1e-12));
  CHECK(point("true").memory.allocated() == 180'000 * byte);
}

TEST_CASE("the speed divides the kernels' time, and the fixed time adds to the step") {
  TrainingJob job = sample_job(load_model("retinanet"), 64);
  job.step_overhead = Time{};
  const TrainingPoint bare = point_at(job, replicated(2, 32));
  job.step_overhead = 5 * millisecond;
  CHECK_THAT((point_at(job, replicated(2, 32)).step - bare.step).in(millisecond),
             WithinRel(5, 1e-9));
  job.kernel_speed = 0.5;
  const StepParts slow = point_at(job, replicated(2, 32)).parts;
  CHECK(slow.compute == 2 * bare.parts.compute);
  CHECK(slow.optimizer == 2 * bare.parts.optimizer);
  job.kernel_speed = 4;
  CHECK_THAT(refusal([&] { return point_at(job, replicated(2, 32)); }),
             ContainsSubstring("dense peak"));
}

TEST_CASE("faster hardware never slows a listed model") {
  const std::vector<std::function<void(System&)>> gains{
      [](System& it) { it.gpu.hbm_bandwidth *= 2; },
      [](System& it) { it.gpu.peak[Arithmetic::bf16] *= 2; },
      [](System& it) { it.scale_up.bandwidth *= 2; },
      [](System& it) { it.scale_out.bandwidth *= 2; },
      [](System& it) { it.host_cache.value().bandwidth *= 2; }};
  Dice dice(19);
  for (int i = 0; i < 40; ++i) {
    const TrainingLayout layout = replicated(dice.pick<int>({4, 8, 64}), dice.up_to(4096));
    TrainingJob job = sample_job(
        load_model(dice.pick<std::string>({"rgat", "dlrm-dcnv2", "retinanet", "bert-large"})),
        layout.dp * layout.micro_batch);
    job.host_tables = dice.pick<int>({0, 1}) == 1;
    System better = roomy_h100();
    dice.pick(gains)(better);
    CHECK(point_at(job, layout, better).step <= point_at(job, layout).step);
  }
}

TEST_CASE("a listed model built by hand gets a file's checks") {
  Model model{.name = "mine",
              .blocks = {{.operators = {{.name = "m", .work = Convolution{8, 8}}}}}};
  CHECK(summarize(model).total_params == 64);
  model.blocks.front().operators.push_back({.name = "scan", .work = Scan{}});
  CHECK_THAT(refusal([&] { return summarize(model); }),
             ContainsSubstring("blocks.0.operators.1.work: must be"));
  model.blocks.front().operators.pop_back();
  model.blocks.push_back({.feed_forward = Mlp{.width = 8}});
  CHECK_THAT(refusal([&] { return summarize(model); }),
             ContainsSubstring("blocks.1.operators: every block"));
}

}  // namespace llmsim::test
