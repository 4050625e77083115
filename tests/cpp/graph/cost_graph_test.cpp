#include <limits>

#include "serving_fixtures.hpp"
#include "training_fixtures.hpp"

namespace llmsim::test {
namespace {

struct Served {
  Job job;
  Deployment deployment;

  [[nodiscard]] CostGraph graph() const { return std::get<CostGraph>(cost_graph(job, deployment)); }
  [[nodiscard]] Estimate with(const CostGraph& edited) const {
    return std::get<Estimate>(estimate(job, deployment, edited));
  }
};

Served served(const std::string& model, const Layout& layout, const char* system = "h200-sxm") {
  return {job_for(model, 2000, 500),
          {.system = load_system(system), .layout = layout, .concurrency = 64}};
}

/// Llama 3.1 8B with memory at 2 TB/s: 32 layers, 4,096 wide, with 8 KV heads of 128.
Served on_paper(int tp = 1) {
  Served plain = served("llama-3.1-8b", {.tp = tp});
  plain.deployment.system.gpu.hbm_bandwidth = 2 * terabyte / second;
  return plain;
}

std::vector<Served> varied_deployments() {
  std::vector<Served> all{
      served("qwen3-32b", {.tp = 2}),
      served("deepseek-v3", {.ep = 16, .attention_dp = 16}),
      served("deepseek-v3", {.ep = 16, .attention_dp = 16, .overlap = true}),
      served("llama-3.1-70b", {.tp = 2, .pp = 3}),
      served("qwen3-next-80b-a3b", {.tp = 4}),
      served("gpt-oss-120b", {.tp = 2}),
      served("command-r-plus", {.tp = 4}),
      served("deepseek-v4-pro", {.ep = 32, .attention_dp = 32}, "gb300-nvl72"),
  };
  for (const char* model : {"deepseek-v3.2", "kimi-k3"}) {
    all.push_back(served(model, {.ep = 32, .attention_dp = 32}, "gb300-nvl72"));
    all.back().job.speculation = {.draft_tokens = 2, .acceptance_rate = 0.8};
  }
  all.push_back(served("qwen3-32b", {.tp = 2}));
  all.back().job.speculation = {3, 0.7, std::nullopt, load_model("qwen3-4b")};
  for (const int tp : {2, 4}) {
    all.push_back(served("qwen3-32b", {.tp = 2}));
    all.back().deployment.prefill = PrefillPool{.layout = {.tp = tp, .pp = 2}};
  }
  all.push_back(served("llama-3.2-1b", {}));
  all.back().job.engine.name = "weights-only";
  return all;
}

Time path_sum(const GraphTiming& timing) {
  Time sum;
  for (const TimedOperator& link : timing.critical_path) sum += link.time;
  return sum;
}

TimedOperator row_of(const GraphTiming& timing, OperatorId id) {
  const auto found = std::ranges::find(timing.operators, std::optional(id), &TimedOperator::id);
  REQUIRE(found != timing.operators.end());
  return *found;
}

TEST_CASE("cost graph: unedited, it reproduces estimate, and its path sums to its total") {
  for (const Served& one : varied_deployments()) {
    INFO(one.job.model.name << " on " << one.deployment.layout.gpus());
    const Estimate plain = answer(one.job, one.deployment);
    CostGraph graph = one.graph();
    for (const Operator& op : graph.operators()) {
      graph.replace(op.id, op.work);
      graph.set_needs(op.id, op.needs);
    }
    CHECK(graph.operators() == one.graph().operators());
    const Estimate again = one.with(graph);
    CHECK(again.point.tpot == plain.point.tpot);
    CHECK(again.point.ttft == plain.point.ttft);
    CHECK(again.memory.weights == plain.memory.weights);
    CHECK(again.memory.kv_pool == plain.memory.kv_pool);
    CHECK(again.memory.kv_per_sequence == plain.memory.kv_per_sequence);
    CHECK(again.assumptions == plain.assumptions);
    CHECK(graph.time().total == plain.decode_step->time);
    for (const GraphTiming& timing :
         {graph.time(), graph.time(decode_batch(64, 2048)), graph.time(prefill_batch(2, 4096))})
      CHECK_THAT(path_sum(timing) / timing.total, WithinRel(1.0, 1e-9));
  }
}

TEST_CASE("cost graph: a matrix moves weights and time by its size, in the layer's format") {
  Served one = on_paper();
  one.job.precision.weights = fp8;
  const CostGraph before = one.graph();
  CostGraph graph = before;
  const OperatorId up = graph.find("mlp up").front();
  graph.replace(up, Matmul{.inputs = 8192, .outputs = 4096});
  const OperatorId adapter =
      graph.insert_after(up, "adapter", Matmul{.inputs = 4096, .outputs = 64});
  // One byte a weight, where there were 4,096 x 28,672.
  CHECK((one.with(graph).memory.weights - one.with(before).memory.weights).in(byte) ==
        32.0 * (8192 * 4096 + 4096 * 64 - 4096 * 28'672));
  // 32 x (33,554,432 B of weights + 64 tokens x 12,288 values x 2 B) / 2 TB/s.
  const GraphTiming timing = graph.time(decode_batch(64, 2048));
  CHECK_THAT(row_of(timing, up).speed_of_light.in(microsecond), WithinRel(562.036736, 1e-9));
  CHECK(graph.at(adapter).needs == std::vector{up});
  CHECK(graph.at(graph.find("activations").front()).needs == std::vector{adapter});
  CHECK(before.find("adapter").empty());
  CHECK_THAT(one.with(graph).point.uncertainty->reasons.back(), ContainsSubstring("edited"));

  graph.remove(adapter);
  graph.replace(up, before.at(up).work);
  CHECK(graph.operators() == before.operators());
}

TEST_CASE("cost graph: attention holds the cache that its shape implies") {
  const Served one = on_paper();
  CostGraph graph = one.graph();
  const OperatorId id = graph.find("decode attention").front();
  const Bytes full = one.with(graph).memory.kv_per_sequence;
  const auto share_with = [&](const auto& change) {
    CostGraph edited = graph;
    auto shape = std::get<AttentionShape>(graph.at(id).work);
    change(shape);
    edited.replace(id, shape);
    return one.with(edited).memory.kv_per_sequence / full;
  };
  CHECK(share_with([](AttentionShape& shape) { shape.kv_heads = 2; }) == 0.25);
  CHECK(share_with([](AttentionShape& shape) { shape.cache = 512 * byte; }) == 0.125);
  CHECK(share_with([](AttentionShape& shape) { shape.density = 0.5; }) == 0.5);
  CHECK(share_with([](AttentionShape& shape) { shape.top_k = 100; }) == 1);
  CHECK(share_with([](AttentionShape& shape) { shape.shared = true; }) == 0);
  // 64 more values beside 8 x 256.
  graph.insert_after(id, "scorer", AttentionShape{.heads = 8, .kv_heads = 1, .widths = 64});
  CHECK(one.with(graph).memory.kv_per_sequence / full == 1 + 1.0 / 32);
}

TEST_CASE("cost graph: a layer takes hundreds of operators") {
  for (const int added : {40, 200}) {
    Served one = on_paper();
    one.job.engine.name = "weights-only";
    CostGraph graph = one.graph();
    const Time before = graph.time().total;
    OperatorId last = graph.find("mlp down").front();
    for (int i = 1; i <= added; ++i)
      last = graph.insert_after(last, "extra", Matmul{.inputs = 1000, .outputs = 1.0 * i});
    // 32 layers x 1,000 x (1 + 2 + ...) weights x 2 B, at 2 TB/s.
    CHECK_THAT((graph.time().total - before).in(nanosecond),
               WithinRel(32.0 * added * (added + 1) / 2, 1e-9));

    one.job.engine.name.reset();
    CostGraph real = one.graph();
    const Time plain = real.time().total;
    last = real.find("mlp down").front();
    for (int i = 0; i < added; ++i)
      last = real.insert_after(last, "extra", Elementwise{.traffic = 1000 * byte});
    const GraphTiming timing = real.time();
    CHECK_THAT((timing.total - plain) / row_of(timing, last).time, WithinRel(added, 1e-9));
    CHECK_THAT(path_sum(timing) / timing.total, WithinRel(1.0, 1e-9));
  }
}

TEST_CASE("cost graph: needs decide what overlaps, and the path passes through waits") {
  CostGraph graph = on_paper(2).graph();
  const Time before = graph.time().total;
  const OperatorId up = graph.find("mlp up").front();
  const std::vector<OperatorId> normed = graph.at(up).needs;
  const OperatorId sent = graph.insert_after(
      normed.front(), "side", TokenCollective{CollectiveKind::all_gather, 16 * byte});
  CHECK_THAT((graph.time().total - before) / row_of(graph.time(), sent).time, WithinRel(1.0, 1e-9));

  graph.set_needs(up, normed);
  CHECK_THAT(graph.time().total / before, WithinRel(1.0, 1e-12));
  CHECK_FALSE(row_of(graph.time(), sent).critical);

  // On the GPU, the same branch holds the matmul up, though that does not need it.
  graph.replace(sent, Elementwise{.traffic = 1000 * byte});
  const GraphTiming timing = graph.time();
  CHECK(row_of(timing, sent).critical);
  CHECK_THAT(row_of(timing, up).wait / row_of(timing, sent).time, WithinRel(1.0, 1e-9));
  CHECK_THAT(path_sum(timing) / timing.total, WithinRel(1.0, 1e-9));
}

TEST_CASE("cost graph: a layer with branches can be taken apart, and its needs pass on") {
  CostGraph graph = served("deepseek-v3", {.ep = 16, .attention_dp = 16}).graph();
  const OperatorId experts = graph.find("routed experts").front();
  for (const char* name : {"shared experts", "expert dispatch"}) {
    for (const OperatorId id : graph.find(name)) graph.remove(id);
  }
  CHECK(graph.at(experts).needs == graph.find("router"));
  for (const Operator& op : graph.operators()) {
    if (op.layer == "block 1" && op.id != experts) graph.remove(op.id);
  }
  CHECK(graph.at(experts).needs.empty());
  CHECK_THAT(path_sum(graph.time()) / graph.time().total, WithinRel(1.0, 1e-9));
}

TEST_CASE("cost graph: edits reach a drafter, a prefill pool and a tied table") {
  const auto add_to_all = [](CostGraph graph) {
    for (const OperatorId id : graph.find("mlp up"))
      graph.insert_after(id, "extra", Matmul{.inputs = 1000, .outputs = 1000});
    return graph;
  };
  Served one = on_paper();
  one.job.speculation = {.draft_tokens = 1, .acceptance_rate = 0.8};
  CHECK(one.with(add_to_all(one.graph())).memory.weights - one.with(one.graph()).memory.weights ==
        33 * 2 * megabyte);

  for (const int tp : {1, 2}) {
    one = on_paper();
    one.deployment.prefill = PrefillPool{.layout = {.tp = tp}};
    CostGraph graph = one.graph();
    CHECK(std::ssize(graph.find("mlp up")) == tp);
    CHECK(one.with(add_to_all(graph)).prefill_memory->weights -
              one.with(graph).prefill_memory->weights ==
          32 * 2 * megabyte);
    graph.remove(graph.find("mlp up").front());
    if (tp == 2) CHECK_THROWS_WITH(one.with(graph), ContainsSubstring("only one pool"));
  }

  one = served("llama-3.2-1b", {});
  CostGraph graph = one.graph();
  graph.replace(graph.find("output head").front(), Matmul{.inputs = 2048, .outputs = 1000});
  CHECK(one.with(graph).memory.weights.in(byte) == 2 * (1'235'814'400.0 + 2048 * 1000));
}

TEST_CASE("cost graph: bad edits are refused, and change nothing") {
  const Served one = on_paper();
  CostGraph graph = one.graph();
  const OperatorId up = graph.find("mlp up").front();
  CHECK_THROWS_WITH(graph.set_needs(up, graph.find("mlp down")), ContainsSubstring("cycle"));
  CHECK_THROWS_AS(graph.set_needs(up, {up}), InputError);
  CHECK_THROWS_AS(graph.set_needs(up, graph.find("embedding")), InputError);
  CHECK_THROWS_AS(graph.remove(graph.find("embedding").front()), InputError);
  CHECK_THROWS_AS(graph.insert_after(up, "", Matmul{1, 1}), InputError);
  for (const OperatorId id : {-1, 9999}) {
    CHECK_THROWS_AS(graph.replace(id, Matmul{1, 1}), InputError);
    CHECK_THROWS_AS(graph.insert_after(id, "x", Matmul{1, 1}), InputError);
    CHECK_THROWS_AS(graph.remove(id), InputError);
  }
  using Limits = std::numeric_limits<double>;
  for (const double size : {0.0, -1.0, Limits::infinity(), Limits::quiet_NaN()}) {
    for (const Work& work : std::vector<Work>{
             Matmul{size, 8}, Elementwise{size * byte}, AttentionShape{8, 1, size},
             AttentionShape{.heads = 8, .kv_heads = 1, .widths = 8, .window = size},
             Scan{size * byte, flop}, RoutedExperts{.hidden = 8, .width = size, .local = 1},
             TokenCollective{.per_token = size * byte}, Exchange{.copy = size * byte}})
      CHECK_THROWS_AS(graph.replace(up, work), InputError);
    CHECK_THROWS_AS(graph.time(decode_batch(size, 8)), InputError);
    CHECK_THROWS_AS(graph.time(decode_batch(8, size)), InputError);
  }
  CHECK(graph.operators() == one.graph().operators());
}

TEST_CASE("cost graph: it serves only the deployment that it was built for") {
  const CostGraph graph = on_paper().graph();
  CHECK_THROWS_AS(on_paper(2).with(graph), InputError);
  CHECK_THROWS_AS(served("qwen3-8b", {}).with(graph), InputError);
  Served other = on_paper();
  other.job.precision.kv_cache = fp8;
  CHECK_THROWS_AS(other.with(graph), InputError);
  other = served("llama-3.1-8b", {.dp = 2}, "h100-sxm");
  CHECK(other.with(graph).point.tpot == answer(other.job, other.deployment).point.tpot);

  CostGraph heavy = graph;
  heavy.replace(heavy.find("mlp up").front(), Matmul{.inputs = 1e5, .outputs = 1e5});
  CHECK(std::get<Infeasible>(estimate(other.job, other.deployment, heavy)).limit == "memory");
}

TEST_CASE("cost graph: training reproduces train, and counts an edit") {
  for (const char* model : {"llama-3.1-8b", "qwen3-30b-a3b"}) {
    const TrainingJob job = training_job(model, 4096, 64);
    const TrainingSearch search =
        pinned_to({.tp = 2, .dp = 4, .sharding = Sharding::none}, roomy_h100());
    CostGraph graph = std::get<CostGraph>(cost_graph(job, search));
    const Training plain = trained(job, search);
    CHECK(std::get<Training>(train(job, search, graph)).points[0].step == plain.points[0].step);
    CHECK(graph.find("decode attention").empty());
    CHECK_THAT(path_sum(graph.time()) / graph.time().total, WithinRel(1.0, 1e-9));

    graph.insert_after(graph.find("output projection").front(), "extra", Matmul{1000, 1000});
    const Training edited = std::get<Training>(train(job, search, graph));
    const double added = 1e6 * summarize(job.model).layers;
    // Adam keeps 12 bytes a parameter, and a token takes 6 FLOPs for one on each of 2 ranks.
    CHECK((edited.points[0].memory.optimizer - plain.points[0].memory.optimizer).in(byte) ==
          12 * added);
    CHECK_THAT((edited.flops_per_token - plain.flops_per_token).in(flop),
               WithinRel(12 * added, 1e-9));
    CHECK(edited.points[0].step > plain.points[0].step);
    CHECK_THROWS_AS(train(job, pinned_to({.tp = 4, .dp = 2}, roomy_h100()), graph), InputError);
    CHECK_THROWS_AS(on_paper().with(graph), InputError);
  }
}

}  // namespace
}  // namespace llmsim::test
