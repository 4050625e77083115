#include <map>

#include "graph/shard.hpp"
#include "serving_fixtures.hpp"

namespace llmsim::test {
namespace {

double kv_bytes(const std::string& model, int context = 1, int tp = 1) {
  return summarize(load_model(model), {}, context, tp).kv_per_sequence_per_gpu.in(byte);
}

const Operator& named(const Segment& segment, std::string_view name) {
  const auto found = std::ranges::find(segment.operators, name, &Operator::name);
  REQUIRE(found != segment.operators.end());
  return *found;
}

/// Layers a stage, and how many stages have that many.
std::map<int, int> stage_sizes(const StagedGraph& graph) {
  std::map<int, int> sizes;
  for (const Stage& stage : graph.stages) {
    int layers = 0;
    for (std::size_t i = 0; i < graph.layers->input(); ++i) layers += stage.counts[i];
    sizes[layers] += stage.copies;
  }
  return sizes;
}

TEST_CASE("the cache follows the stated head size and KV heads") {
  CHECK(kv_bytes("qwen3-4b") == 2 * 36 * 8 * 128 * 2);
  CHECK(kv_bytes("llama-3.1-70b") == 2 * 80 * 8 * 128 * 2);
}

TEST_CASE("a latent cache is one vector, whole on every rank") {
  CHECK(kv_bytes("deepseek-v3") == 61 * (512 + 64) * 2);
  CHECK(kv_bytes("deepseek-v3", 1, 8) == 61 * (512 + 64) * 2);

  Model sparse = load_model("deepseek-v3");
  for (Block& block : sparse.blocks) {
    std::get<LatentAttention>(block.mixer).indexer =
        Indexer{.heads = 64, .head_dim = 128, .top_k = 2048};
  }
  CHECK(summarize(sparse).kv_per_sequence.in(byte) == 61 * (512 + 64 + 128) * 2);
}

TEST_CASE("ranks beyond the KV heads each hold a copy of one") {
  CHECK(kv_bytes("qwen3-235b-a22b", 1, 8) == 2 * 94 * 1 * 128 * 2);
}

TEST_CASE("a windowed layer keeps only its window") {
  CHECK(kv_bytes("gpt-oss-120b", 65'536) == 2048.0 * (18 * 65'536 + 18 * 128));
}

TEST_CASE("a tied table counts once, and its matmul is still done") {
  Model model = load_model("llama-3.2-1b");
  CHECK(summarize(model).total_params == 1'235'814'400);
  const StagedGraph graph = build_graph(model, Precision{}, {}, 8);
  const auto& head = std::get<Matmul>(named(graph.layers->segments.back(), "output head").work);
  CHECK(2 * head.inputs * head.outputs == 525'336'576);

  model.tied_embeddings = false;
  CHECK(summarize(model).total_params == 1'498'482'688);
}

TEST_CASE("experts have their own width, and expert parallelism spreads them") {
  const Model model = load_model("deepseek-v3");
  const auto routed = [&](const Layout& layout) {
    return 58 *
           named(build_graph(model, Precision{}, layout, 8).layers->segments[1], "routed experts")
               .parameters;
  };
  CHECK(routed({}) == 653'908'770'816);
  CHECK(routed({.tp = 8, .ep = 8}) == 81'738'596'352);
  // 256 experts and 32 spare copies on 72 GPUs are 4 each.
  CHECK(routed({.ep = 72, .attention_dp = 72, .redundant_experts = 32}) ==
        58.0 * 4 * 3 * 7168 * 2048);
}

TEST_CASE("weights are counted in bytes, scales included") {
  const Model model = load_model("llama-3.1-8b");
  CHECK(summarize(model).weights.in(byte) == 16'060'522'496);
  // 6,979,321,856 matrix values at 4.5 bits, and the other 1,050,939,392 at 16.
  CHECK(summarize(model, {.weights = nvfp4}).weights.in(byte) ==
        6'979'321'856 * 4.5 / 8 + 1'050'939'392.0 * 2);
}

TEST_CASE("an uneven pipeline keeps every layer, and its fullest stage sets the pace") {
  CHECK(stage_sizes(build_graph(load_model("deepseek-v3"), Precision{}, {.pp = 8}, 8)) ==
        std::map<int, int>{{7, 3}, {8, 5}});

  Model model =
      load_model("llama-3.1-70b", {{"model.blocks.0.count", "30"}, {"model.vocab", "128"}});
  const StagedGraph graph = build_graph(model, Precision{}, {.pp = 4}, 8);
  CHECK(stage_sizes(graph) == std::map<int, int>{{7, 2}, {8, 2}});
  const Device device =
      at_speed_of_light(bare_device(load_system("h200-sxm"), load_engine("trtllm")));
  const StepTime step = step_time(graph, {.decoding = {.count = 1}}, device);
  CHECK_THAT(step.pace / step.latency, WithinRel(8.0 / 30, 1e-3));
}

TEST_CASE("a parallel block reduces once, and a serial one twice") {
  const auto reductions = [](const char* name) {
    const StagedGraph graph = build_graph(load_model(name), Precision{}, {.tp = 8}, 8);
    return std::ranges::count(graph.layers->segments.front().operators, "all-reduce",
                              &Operator::name);
  };
  CHECK(reductions("command-r-plus") == 1);
  CHECK(reductions("llama-3.1-70b") == 2);
}

TEST_CASE("unordered work overlaps only on different resources") {
  const Device device = at_speed_of_light(bare_device(
      load_system("h100-sxm", {{"gpu.hbm_bandwidth", "2 TB/s"}}), load_engine("trtllm")));
  const Operator millisecond_of_gpu = streaming("gpu", 1e9);
  const Operator fabric{.name = "fabric",  // Half of 1.35 GB at 450 GB/s: 1.5 ms.
                        .work = TokenCollective{CollectiveKind::all_gather, 1.35 * gigabyte, 2}};
  const auto time_of = [&](SegmentBuilder graph, double sequences, bool overlapped) {
    const Program program(std::array{graph.finish(), Segment{}, Segment{}});
    return program.run({.decoding = {.count = sequences}}, overlapped, device)[0].in(millisecond);
  };
  const auto side_by_side = [&](const Operator& a, const Operator& b) {
    SegmentBuilder graph;
    graph.then(a);
    graph.resume({});
    graph.then(b);
    return time_of(graph, 1, false);
  };
  CHECK_THAT(side_by_side(millisecond_of_gpu, fabric), WithinRel(1.5, 1e-9));
  CHECK_THAT(side_by_side(millisecond_of_gpu, millisecond_of_gpu), WithinRel(2.0, 1e-9));

  // In series they add up, but two micro-batches hide the shorter behind the longer.
  SegmentBuilder chain;
  chain.then(millisecond_of_gpu);
  chain.then(fabric);
  CHECK_THAT(time_of(chain, 2, false), WithinRel(5.0, 1e-9));
  CHECK_THAT(time_of(chain, 2, true), WithinRel(3.0, 1e-9));
}

TEST_CASE("any graph takes as long as when each operator waits for its needs and its resource") {
  const Device device =
      at_speed_of_light(bare_device(load_system("h100-sxm"), load_engine("vllm")));
  const Batch batch{.decoding = {.count = 1}};
  Dice dice(8);
  for (int trial = 0; trial < 500; ++trial) {
    Segment segment;
    std::vector<Time> ends;
    std::array<Time, 2> free{};
    for (int i = 0, count = dice.up_to(12); i < count; ++i) {
      Operator op = streaming("gpu", 1e6 * dice.up_to(9));
      if (dice.up_to(3) == 1)
        op.work = TokenCollective{CollectiveKind::all_gather, dice.up_to(9) * megabyte, 2};
      for (int earlier = 0; earlier < i; ++earlier) {
        if (dice.up_to(8) <= (earlier == i - 1 ? 6 : 1)) op.needs.push_back(earlier);
      }
      Time& end = free.at(on_network(op) ? 1 : 0);
      for (const OperatorId need : op.needs) end = std::max(end, ends[need]);
      ends.push_back(end += operator_cost(op, batch, device).time);
      segment.add(op);
    }
    const Time time =
        Program(std::array{segment, Segment{}, Segment{}}).run(batch, false, device)[0];
    CHECK_THAT(time / std::max(free[0], free[1]), WithinRel(1.0, 1e-12));
  }
}

TEST_CASE("the graph exports as DOT, with a user's name kept as text") {
  Job job = job_for("deepseek-r1", 1024, 1024);
  job.model.name = R"(a "quoted" name)";
  const Deployment deployment{.system = load_system("gb200-nvl72"),
                              .layout = {.ep = 16, .attention_dp = 16}};
  const std::string dot = std::get<std::string>(cost_graph_dot(job, deployment));
  CHECK(dot.starts_with("digraph"));
  CHECK_THAT(dot, ContainsSubstring(R"(a \"quoted\" name)") && ContainsSubstring("58 layers") &&
                      ContainsSubstring("expert dispatch"));
  CHECK(std::ranges::count(dot, '{') == std::ranges::count(dot, '}'));
}

TEST_CASE("a tariff changes no time, and counts only on its own device") {
  Dice dice(21);
  for (int trial = 0; trial < 200; ++trial) {
    const ResolvedJob resolved = resolve(dice.job());
    const Demand& demand = resolved.demand;
    const Platform platform = make_platform(dice.system(), resolved);
    const Device ideal = at_speed_of_light(platform.device);
    Worker plain = make_worker(resolved, dice.layout(resolved.model), ideal.scale_up.domain);
    plain.role = dice.pick<Role>({Role::both, Role::decode});
    Worker priced = plain;
    price_on(priced, platform.device);
    Batch batch = decode_load(plain, demand, dice.up_to(2000), platform.device).batch;
    if (trial % 2 == 0)
      batch = with_prompts(batch, demand, demand.prompt, demand.prompt, demand.prompt);

    INFO(resolved.model.name << " on " << platform.system.name << ", trial " << trial);
    for (const Device* device : {&platform.device, &ideal}) {
      const StepTime expected = worker_step(plain, batch, demand, *device);
      const StepTime step = worker_step(priced, batch, demand, *device);
      CHECK_THAT(step.latency / expected.latency, WithinRel(1.0, 1e-12));
      CHECK_THAT(step.pace / expected.pace, WithinRel(1.0, 1e-12));
    }
  }
}

TEST_CASE("more bandwidth or FLOPS never slows a step") {
  Dice dice(1);
  for (int trial = 0; trial < 300; ++trial) {
    const ResolvedJob resolved = resolve(dice.job());
    const System system = dice.system();
    const Worker worker =
        make_worker(resolved, dice.layout(resolved.model), system.scale_up.domain);
    Batch batch = decode_load(worker, resolved.demand, dice.up_to(2000), Device{}).batch;
    if (trial % 2 == 0)
      batch = with_prompts(batch, resolved.demand, resolved.demand.prompt, resolved.demand.prompt,
                           resolved.demand.prompt);

    System better = system;
    const double factor = dice.pick<double>({1.01, 1.5, 4});
    const int part = dice.pick<int>({0, 1, 2, 3});
    if (part == 0) better.gpu.hbm_bandwidth *= factor;
    if (part == 1) better.scale_up.bandwidth *= factor;
    if (part == 2) better.scale_out.bandwidth *= factor;
    for (auto& [arithmetic, peak] : better.gpu.peak) peak *= part == 3 ? factor : 1;

    const auto time = [&](const System& on) {
      return worker_step(worker, batch, resolved.demand, make_platform(on, resolved).device);
    };
    INFO(resolved.model.name << " on " << system.name << ", trial " << trial);
    CHECK(time(better).latency <= time(system).latency);
    CHECK(time(better).pace <= time(system).pace);
  }
}

}  // namespace
}  // namespace llmsim::test
