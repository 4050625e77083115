#include <algorithm>
#include <cmath>

#include "serving_fixtures.hpp"
#include "specs_scratch.hpp"

namespace llmsim {
namespace {

Replay replayed(const Job& job, const Deployment& deployment, const Trace& trace,
                std::optional<ClosedLoop> closed = {}) {
  const Outcome<Replay> outcome = replay(job, deployment, trace, {}, closed);
  if (const auto* why = std::get_if<Infeasible>(&outcome)) FAIL(why->reason);
  return std::get<Replay>(outcome);
}

Job small_job() { return test::job_for("llama-3.1-8b", 1024, 256); }
Deployment one_h100() { return {.system = load_system("h100-sxm")}; }

void check_agreement(const Job& job, Deployment deployment) {
  for (const int users : {1, 8, 64}) {
    CAPTURE(users);
    deployment.concurrency = users;
    const Point expected = test::answer(job, deployment).point;
    const Replay found =
        replayed(job, deployment, make_trace(job.workload, {.requests = 12 * users}), {{users}});
    CHECK_THAT(found.tpot.value().mean / expected.tpot.value(), WithinAbs(1, 0.05));
    CHECK_THAT(found.output_tok_s_per_gpu / expected.output_tok_s_per_gpu, WithinAbs(1, 0.05));
  }
}

TEST_CASE("on steady closed-loop load, a replay is within 5% of the closed form") {
  const Job dense = test::job_for("llama-3.3-70b", 1024, 1024, test::fp8);
  Job sparse = test::job_for("deepseek-r1", 1024, 1024);
  const System h200 = load_system("h200-sxm");
  SECTION("TP") { check_agreement(dense, {.system = h200, .layout = {.tp = 4}}); }
  SECTION("DP") { check_agreement(dense, {.system = h200, .layout = {.tp = 2, .dp = 4}}); }
  SECTION("PP") { check_agreement(dense, {.system = h200, .layout = {.tp = 2, .pp = 4}}); }
  SECTION("attention DP") {
    check_agreement(sparse,
                    {.system = load_system("b200-sxm"), .layout = {.ep = 8, .attention_dp = 8}});
  }
  SECTION("speculation") {
    sparse.speculation = {.draft_tokens = 2, .accepted_tokens = 2.2};
    check_agreement(sparse, {.system = h200, .layout = {.tp = 8}});
  }
  SECTION("disaggregated") {
    check_agreement(dense, {.system = h200,
                            .layout = {.tp = 4},
                            .prefill = PrefillPool{.layout = {.tp = 2, .dp = 2}}});
  }
}

TEST_CASE("attention ranks agree with the closed form when lengths vary, with or without a hold") {
  Job job = test::job_for("deepseek-r1", 1024, 1024);
  job.engine.settings = {{"engine.serving.prompt_hold", GENERATE("0", "50")}};
  const int users = GENERATE(16, 128);
  const Deployment ranks{.system = load_system("b200-sxm"),
                         .layout = {.ep = 8, .attention_dp = 8},
                         .concurrency = users};
  const Point expected = test::answer(job, ranks).point;
  const Replay found =
      replayed(job, ranks, make_trace(job.workload, {.requests = 12 * users, .length_spread = 0.1}),
               {{users}});
  CHECK_THAT(found.tpot.value().mean / expected.tpot.value(), WithinAbs(1, 0.05));
  CHECK_THAT(found.output_tok_s_per_gpu / expected.output_tok_s_per_gpu, WithinAbs(1, 0.05));
}

TEST_CASE("a prompt waits until each attention rank has one, or its time is up") {
  Job job = test::job_for("mixtral-8x7b", 16, 200);
  job.engine = {.name = "weights-only", .settings = {{"engine.serving.prompt_hold", "20"}}};
  const Deployment ranks{.system = load_system("h200-sxm"), .layout = {.ep = 2, .attention_dp = 2}};
  const Time step = test::answer(job, ranks).point.tpot.value();
  // The mean TTFT, in steps, of requests that arrive at these steps.
  const auto ttft = [&](std::initializer_list<double> arrivals) {
    Trace trace;
    for (const double at : arrivals)
      trace.requests.push_back({.arrival = at * step, .input_tokens = 16, .output_tokens = 200});
    return replayed(job, ranks, trace).ttft.mean / step;
  };
  // An idle worker reads at once. The next waits out half a step, is held for 20 and read in one.
  CHECK_THAT(ttft({0, 10.5}), WithinAbs((1 + 21.5) / 2, 1e-6));
  // A third, 5 steps later, completes the pair.
  CHECK_THAT(ttft({0, 10.5, 15.5}), WithinAbs((1 + 6.5 + 1.5) / 3, 1e-6));
}

TEST_CASE("a pipeline's first token does not eat into the time of the next") {
  const Job job = test::job_for("llama-3.3-70b", 4096, 2);
  const Deployment pipeline{.system = load_system("h200-sxm"), .layout = {.pp = 4}};
  const Replay alone = replayed(job, pipeline, make_trace(job.workload, {.requests = 1}));
  CHECK_THAT(alone.tpot.value().mean / test::answer(job, pipeline).point.tpot.value(),
             WithinAbs(1, 0.01));
}

TEST_CASE("an M/D/1 queue waits as Pollaczek and Khinchine say") {
  Job job = test::job_for("llama-3.1-8b", 16, 1);
  job.engine = {.name = "weights-only", .settings = {{"engine.serving.max_batch", "1"}}};
  const Time resolved =
      replayed(job, one_h100(), make_trace(job.workload, {.requests = 1})).latency.mean;
  const double load = GENERATE(0.3, 0.7);
  const Replay found = replayed(
      job, one_h100(),
      make_trace(job.workload, {.requests = 60'000, .requests_per_s = load / resolved.in(second)}));
  CHECK_THAT((found.latency.mean - resolved) / resolved, WithinRel(load / (2 * (1 - load)), 0.05));
  CHECK_FALSE(found.overloaded);
  CHECK_FALSE(found.tpot);
}

TEST_CASE("tokens are conserved, with or without pre-emption and a prefill pool") {
  Job job = test::job_for("llama-3.1-8b", 2000, 2000);
  const bool grows = GENERATE(false, true);
  job.engine.name = grows ? "vllm" : "trtllm";
  if (GENERATE(false, true)) job.speculation = {.draft_tokens = 3, .accepted_tokens = 2.3};
  Deployment tight{.system = load_system("h100-sxm", {{"gpu.hbm_capacity", "32 GB"}})};
  if (GENERATE(false, true)) tight.prefill = PrefillPool{};
  Trace trace =
      make_trace(job.workload, {.requests = 300, .requests_per_s = 50, .length_spread = 1});
  std::int64_t input = 0;
  std::int64_t output = 0;
  for (const Request& request : trace.requests) {
    input += request.input_tokens;
    output += request.output_tokens;
  }
  // At 131 kB a token, its cache alone is more than the GPU.
  trace.requests.push_back({.arrival = second, .input_tokens = 300'000, .output_tokens = 1});

  const Replay found = replayed(job, tight, trace);
  CHECK(found.requests == 301);
  CHECK(found.rejected == 1);
  CHECK(found.input_tokens == input);
  CHECK(found.output_tokens == output);
  CHECK((found.preemptions > 0) == grows);
  double charted = 0;
  for (const Moment& moment : found.timeline)
    charted += moment.output_tok_s * found.timeline.at(1).start.in(second);
  CHECK_THAT(charted, WithinRel(static_cast<double>(output), 1e-6));
}

TEST_CASE("a seed fixes the result, whatever the order of the trace's rows") {
  const Job job = small_job();
  Traffic traffic{
      .requests = 200, .requests_per_s = 10, .burstiness = 1.2, .length_spread = 0.5, .seed = 3};
  const auto tail = [&](const Trace& trace) {
    const Replay found = replayed(job, one_h100(), trace);
    return std::vector{found.ttft.p99, found.latency.mean, found.duration};
  };
  Trace trace = make_trace(job.workload, traffic);
  const std::vector<Time> expected = tail(trace);
  CHECK(tail(make_trace(job.workload, traffic)) == expected);
  std::ranges::reverse(trace.requests);
  CHECK(tail(trace) == expected);
  traffic.seed = 4;
  CHECK(tail(make_trace(job.workload, traffic)) != expected);
}

TEST_CASE("an overloaded replay ends and says so, and a stable one does not") {
  const Job job = small_job();
  Deployment deployment = one_h100();
  if (GENERATE(false, true)) deployment.prefill = PrefillPool{};
  deployment.concurrency = 1024;
  const double capacity = test::answer(job, deployment).point.requests_per_s;
  const double load = GENERATE(0.3, 0.8, 1.3, 10.0);
  CAPTURE(load);
  const Replay found =
      replayed(job, deployment,
               make_trace(job.workload, {.requests = 5000, .requests_per_s = load * capacity}));
  CHECK(found.overloaded == (load > 1));
  CHECK(found.output_tokens == std::int64_t{5000} * 256);
}

TEST_CASE("prompts skip the blocks that earlier ones left") {
  const auto prompt = [](double at, int tokens, std::vector<std::uint64_t> blocks) {
    return Request{at * second, tokens, 4, std::move(blocks)};
  };
  const Trace trace{.requests = {prompt(0, 300, {1, 2, 3}), prompt(10, 250, {1, 2, 4}),
                                 prompt(20, 300, {1, 2, 3}), prompt(30, 150, {5, 6})},
                    .block_tokens = 100};
  // None, two blocks, all but the last token, and none: 499 of 1,000 tokens.
  CHECK(replayed(small_job(), one_h100(), trace).cached_tokens == 499);
  CHECK_THAT(summarize(trace).workload.prefix_hit_rate, WithinRel(0.499, 1e-12));
}

TEST_CASE("a plan with a limit on the tail is met by its replay") {
  const Job job = small_job();
  const Search search{
      .systems = {load_system("h100-sxm")}, .gpus = 1, .mode = Mode::aggregated, .threads = 1};
  const RequestLimits p99{.ttft = 150 * millisecond, .tpot = 10 * millisecond};
  const Fleet fleet = plan(job, search, {.requests_per_s = {200}, .p99 = p99}).fleets.at(0);
  CHECK(fleet.replay.value().ttft.p99 <= *p99.ttft);
  CHECK(fleet.replay.value().tpot.value().p99 <= *p99.tpot);
  CHECK(fleet.gpus > plan(job, search, {.requests_per_s = {200}}).fleets.at(0).gpus);

  // Arrivals that the plan never saw.
  const Replay fresh =
      replayed(job, deployment_of(fleet.point, search),
               make_trace(job.workload, {.requests = 5000, .requests_per_s = 200, .seed = 9}));
  CHECK(fresh.ttft.p95 <= *p99.ttft);
  CHECK(fresh.tpot.value().p95 <= *p99.tpot);

  const Plan none = plan(job, search, {.requests_per_s = {200}, .p99 = {.ttft = millisecond}});
  CHECK(none.fleets.empty());
  CHECK(none.infeasible.size() == 1);
}

TEST_CASE("a trace with no requests, or with an impossible one, is refused") {
  const auto refused = [](const Trace& trace) {
    return test::refusal([&] { return replay(small_job(), one_h100(), trace); });
  };
  CHECK_THAT(refused({}), ContainsSubstring("trace.requests"));
  CHECK_THAT(refused({{{second, 1, 0}}}), ContainsSubstring("trace.output_tokens"));
  CHECK_THAT(refused({{{std::nan("") * second, 1, 1}}}), ContainsSubstring("trace.arrival"));
}

}  // namespace
}  // namespace llmsim
