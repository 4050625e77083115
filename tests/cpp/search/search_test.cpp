#include <set>

#include "search/space.hpp"
#include "serving/breaches.hpp"
#include "serving/disaggregated.hpp"
#include "serving/solve.hpp"
#include "serving_fixtures.hpp"
#include "specs/layout.hpp"

namespace llmsim::test {
namespace {

using Landing = std::pair<double, double>;  // Tokens a second for a user, and for a GPU.

/// Solves every deployment of the search's grid, with no pruning.
class BruteForce {
 public:
  BruteForce(const Job& job, const Search& search)
      : resolved_(resolve(job)),
        search_(search),
        platform_(make_platform(search.systems.front(), resolved_)) {}

  std::vector<Landing> front() {
    for (const Layout& layout : layouts(search_.gpus)) {
      if (search_.layout.attention_dp.value_or(layout.attention_dp) != layout.attention_dp)
        continue;
      for (const int chunk : chunk_grid(search_, platform_.device)) {
        if (search_.mode != Mode::disaggregated && (layout.dp == 1 || search_.concurrency))
          visit(layout, {}, chunk);
        if (search_.mode == Mode::aggregated) continue;
        for (const Layout& prefill : layouts(search_.gpus - layout.gpus()))
          visit(layout, PrefillPool{prefill}, chunk);
      }
    }
    std::ranges::sort(landings_, std::greater{});
    std::vector<Landing> front;
    for (const Landing& landing : landings_) {
      if (front.empty() || landing.second > front.front().second)
        front.insert(front.begin(), landing);
    }
    return front;
  }

 private:
  [[nodiscard]] std::vector<Layout> layouts(int gpus) const {
    std::vector<Layout> all;
    const int degrees = gpus * gpus * gpus * gpus * gpus;
    for (int code = 0; code < 2 * degrees; ++code) {
      int rest = code;
      const auto digit = [&] { return 1 + std::exchange(rest, rest / gpus) % gpus; };
      const Layout layout{.tp = digit(),
                          .pp = digit(),
                          .ep = digit(),
                          .attention_dp = digit(),
                          .dp = digit(),
                          .overlap = code >= degrees};
      if (layout.gpus() <= gpus && runs(resolved_.model, layout)) all.push_back(layout);
    }
    return all;
  }

  /// The users that fill each batch of the grid.
  [[nodiscard]] std::vector<int> users_to_try(const Pools& pools, const Solution& one) const {
    if (search_.concurrency) return {*search_.concurrency};
    const BatchGrid batches = batch_grid(one.memory.max_sequences);
    if (!pools.prefill) return {batches.begin(), batches.end()};
    const Device& device = platform_.device;
    const Demand& demand = resolved_.demand;
    const Layout& layout = pools.worker.layout();
    const PrefillPath prefill_path =
        make_intake(prefill_rates(*pools.prefill, demand, one.prefill_chunk,
                                  one.prefill_memory->max_sequences, device),
                    pools.prefill->layout().dp, transfer_end(*pools.prefill, demand, device),
                    layout.dp, transfer_end(pools.worker, demand, device),
                    share_a_domain(true, layout.gpus() + pools.prefill->layout().gpus(), device));
    std::vector<int> users;
    for (const int batch : batches) {
      const DecodePool pool{1.0 * layout.dp, 1.0 * batch,
                            decode_time(pools.worker, demand, batch, device)};
      if (pool.requests_per_s() * prefill_path.interval.in(second) > most_prefill_load) break;
      users.push_back(static_cast<int>(users_to_fill(prefill_path, pool)));
    }
    return users;
  }

  [[nodiscard]] bool is_usual(const Pools& pools) const {
    const auto usual = [&](const Worker& worker) {
      return worker_breaches(resolved_, worker.layout(), worker.role, platform_.device).size() ==
                 0 &&
             oddities(resolved_, worker.layout(), worker.role, platform_.device) == 0;
    };
    return usual(pools.worker) && (!pools.prefill || usual(*pools.prefill));
  }

  void visit(const Layout& layout, const std::optional<PrefillPool>& prefill, int chunk) {
    const Pools pools = make_pools(
        resolved_,
        {.system = platform_.system, .layout = layout, .prefill_chunk = chunk, .prefill = prefill});
    if (search_.layouts == Layouts::runnable && !is_usual(pools)) return;
    const Solution one = solve(pools, ClosedLoop{1}, {&platform_.device});
    if (!one.fits()) return;
    for (const int users : users_to_try(pools, one)) {
      const SteadyState steady = solve(pools, ClosedLoop{users}, {&platform_.device}).steady;
      const int gpus = layout.gpus() + (prefill ? prefill->layout.gpus() : 0);
      const Landing landing{second / steady.tpot,
                            steady.requests_per_s * resolved_.demand.osl / gpus};
      if (steady.ttft <= search_.max_ttft.value_or(usual_max_ttft) &&
          landing.first >= search_.min_tok_s_per_user.value_or(0)) {
        landings_.push_back(landing);
      }
    }
  }

  ResolvedJob resolved_;
  Search search_;
  Platform platform_;
  std::vector<Landing> landings_;
};

std::vector<Landing> landings(const Frontier& found) {
  std::vector<Landing> all;
  all.reserve(found.points.size());
  for (const Point& point : found.points)
    all.emplace_back(*point.tok_s_per_user, point.output_tok_s_per_gpu);
  return all;
}

TEST_CASE("a grid of batches rises to the most that fit, and has it once") {
  CHECK(batch_grid(0).empty());
  for (int most = 1; most < 5000; ++most) {
    const BatchGrid grid = batch_grid(most);
    REQUIRE(grid.back() == most);
    REQUIRE(std::ranges::adjacent_find(grid, std::greater_equal{}) == grid.end());
  }
}

TEST_CASE("a prefill pool's bound on its rate is just above the true one") {
  Dice dice(4);
  for (int trial = 0; trial < 500; ++trial) {
    const Time alone = dice.up_to(2000) * millisecond;
    const double workers = dice.up_to(16);
    const PrefillPath path{.rates = {.alone = alone, .crowded = dice.up_to(8) * alone},
                           .workers = workers,
                           .interval = alone / workers / dice.up_to(32)};
    const Time limit = alone + dice.up_to(1000) * dice.pick<Time>({millisecond, 0.1 * second});
    const double most = most_intake(path, limit);
    CHECK(intake_time(path, most) > limit);
    CHECK(intake_time(path, std::max(0.0, most - 0.005 * (second / path.interval))) <= limit);
  }
}

TEST_CASE("the search equals brute force, in both spaces") {
  Dice dice(3);
  std::set<Mode> modes;
  for (int trial = 0; trial < 24; ++trial) {
    Job job = job_for(
        dice.pick<std::string>({"qwen3-32b", "mixtral-8x7b", "gpt-oss-20b", "llama-3.1-70b"}),
        64 * dice.up_to(256), 16 * dice.up_to(128), fp8);
    if (trial % 4 == 1) job.speculation = {.draft_tokens = 2, .acceptance_rate = 0.7};
    const Search search{
        .systems = {load_system(dice.pick<std::string>({"h200-sxm", "gb200-nvl72", "mi300x"}))},
        .gpus = trial % 3 == 0 ? 8 : 4,
        .max_ttft = dice.pick<std::optional<Time>>({no_max_ttft, second, 5 * second}),
        .min_tok_s_per_user = dice.pick<std::optional<double>>({std::nullopt, 40}),
        .mode =
            std::array<std::optional<Mode>, 3>{
                Mode::aggregated, Mode::disaggregated, {}}[trial % 3],
        .concurrency = trial % 5 == 4 ? std::optional(24) : std::nullopt,
        .layouts = trial % 2 == 0 ? Layouts::any : Layouts::runnable};
    const Frontier found = frontier(job, search);
    INFO("trial " << trial);
    CHECK(landings(found) == BruteForce(job, search).front());
    for (const Point& point : found.points) modes.insert(point.mode);
  }
  CHECK(modes.size() == 2);
}

TEST_CASE("the search equals brute force where pools exchange tokens differently") {
  // Nodes of two GPUs put a worker of four across the network.
  const System system =
      load_system("h200-sxm", {{"system.gpus_per_node", "2"}, {"system.scale_up.domain", "2"}});
  for (const char* engine : {"vllm", "sglang", "trtllm"}) {
    for (const Layouts layouts : {Layouts::runnable, Layouts::any}) {
      Job job = job_for("qwen3-30b-a3b", 512, 2048, fp8);
      job.engine.name = engine;
      const Search search{.systems = {system},
                          .gpus = 6,
                          .layout = {.attention_dp = 4},
                          .prefill_chunk = 2048,
                          .layouts = layouts};
      CAPTURE(engine, layouts);
      const std::vector<Landing> found = landings(frontier(job, search));
      CHECK(found.size() > 10);
      CHECK(found == BruteForce(job, search).front());
    }
  }
}

TEST_CASE("the search finds the users at which a held prompt waits least") {
  // TTFT rises with a second user, falls as more users fill the ranks sooner, and rises again.
  const Job job = job_for("mixtral-8x7b", 1024, 1024, fp8);
  for (int limit = 150; limit <= 400; limit += 25) {
    const Search search{.systems = {load_system("h200-sxm")},
                        .gpus = 4,
                        .max_ttft = limit * millisecond,
                        .mode = Mode::aggregated,
                        .layout = {.attention_dp = 4}};
    CAPTURE(limit);
    CHECK(landings(frontier(job, search)) == BruteForce(job, search).front());
  }
}

TEST_CASE("estimate reproduces every point, within the limits, on any number of threads") {
  const Job job = job_for("deepseek-r1", 8192, 1024);
  Search search{
      .systems = {load_system("b200-sxm")}, .gpus = 24, .max_ttft = 5 * second, .threads = 1};
  const Frontier found = frontier(job, search);
  REQUIRE(found.points.size() > 20);
  for (const Point& point : found.points) {
    const Point again = answer(job, deployment_of(point, search)).point;
    CHECK(again.tpot == point.tpot);
    CHECK(again.ttft == point.ttft);
    CHECK(again.output_tok_s_per_gpu == point.output_tok_s_per_gpu);
    CHECK((point.ttft <= 5 * second && point.gpus <= 24));
  }
  search.threads = 3;
  const Frontier threaded = frontier(job, search);
  CHECK(landings(threaded) == landings(found));
  CHECK(threaded.evaluated == found.evaluated);
}

TEST_CASE("a looser limit never worsens the frontier") {
  Dice dice(4);
  int compared = 0;
  for (int trial = 0; trial < 30; ++trial) {
    const Job job = dice.job();
    const Search tight{.systems = {dice.system()},
                       .gpus = 3 + dice.up_to(12),
                       .max_ttft = dice.up_to(30) * 0.3 * second,
                       .min_tok_s_per_user = dice.up_to(60)};
    Search loose = tight;
    if (trial % 3 == 0) loose.gpus += dice.up_to(8);
    if (trial % 3 == 1) loose.max_ttft = 1.5 * *tight.max_ttft;
    if (trial % 3 == 2) loose.min_tok_s_per_user = *tight.min_tok_s_per_user / 2;
    const Frontier wider = frontier(job, loose);
    for (const Point& point : frontier(job, tight).points) {
      INFO("trial " << trial);
      const std::optional<Point> rival = best(wider, *point.tok_s_per_user);
      CHECK((rival && rival->output_tok_s_per_gpu >= point.output_tok_s_per_gpu));
      ++compared;
    }
  }
  CHECK(compared > 500);
}

TEST_CASE("layouts include uneven pipelines and widths that are no power of two") {
  const std::vector<Layout> layouts = dividing_layouts(load_model("deepseek-r1"), {}, 72);
  for (const Layout& layout : {Layout{.tp = 4, .pp = 7}, Layout{.ep = 72, .attention_dp = 72},
                               Layout{.tp = 2, .ep = 48, .attention_dp = 24}}) {
    CHECK(std::ranges::count(layouts, layout) == 1);
  }
  CHECK(dividing_layouts(load_model("dbrx"), {.tp = 24, .pp = 1, .ep = 1}, 24).size() == 1);
}

TEST_CASE("an empty search names the limit that binds, and its fix works") {
  const Job job = job_for("llama-3.1-405b", 8192, 512, fp8);
  const auto why = [&](const Search& search) {
    const Frontier found = frontier(job, search);
    REQUIRE(found.points.empty());
    return found.infeasible.at(0);
  };
  const auto suggested = [](const Infeasible& infeasible) {
    return std::stod(infeasible.fix.substr(infeasible.fix.find_first_of("0123456789")));
  };
  const std::vector systems{load_system("h200-sxm")};

  const Infeasible few = why({.systems = systems, .gpus = 2});
  CHECK(few.limit == "gpus");
  // 410 GB of weights need three GPUs of 151 GB, and engines run workers of four.
  CHECK(suggested(why({.systems = systems, .gpus = 2, .layouts = Layouts::any})) == 3);
  CHECK(suggested(few) == 4);
  CHECK_FALSE(frontier(job, {.systems = systems, .gpus = 4}).points.empty());

  const Infeasible late = why({.systems = systems, .gpus = 8, .max_ttft = 10 * millisecond});
  CHECK(late.limit == "max_ttft");
  CHECK_FALSE(
      frontier(job, {.systems = systems, .gpus = 8, .max_ttft = suggested(late) * millisecond})
          .points.empty());
  CHECK(why({.systems = systems, .gpus = 8, .max_ttft = 0.97 * suggested(late) * millisecond})
            .limit == "max_ttft");

  const Infeasible slow = why({.systems = systems, .gpus = 8, .min_tok_s_per_user = 5000});
  CHECK(slow.limit == "min_tok_s_per_user");
  CHECK_FALSE(frontier(job, {.systems = systems, .gpus = 8, .min_tok_s_per_user = suggested(slow)})
                  .points.empty());

  CHECK(why({.systems = systems, .layout = {.tp = 1, .pp = 1}}).limit == "memory");
  CHECK_THROWS_AS(frontier(job, {.systems = systems, .layout = {.tp = 3}}), InputError);
}

TEST_CASE("an exception from the progress callback stops the search") {
  struct Stop {};
  const Search search{.systems = {load_system("gb200-nvl72")}};
  CHECK_THROWS_AS(
      frontier(job_for("deepseek-r1", 8192, 1024), search, [](double) { throw Stop{}; }), Stop);
}

TEST_CASE("for DeepSeek-R1 a GB200 rack wins by disaggregated wide EP, as it does in InferenceX") {
  const Job job = job_for("deepseek-r1", 8192, 1024, GENERATE(fp8, nvfp4));
  const Frontier rack = frontier(job, {.systems = {load_system("gb200-nvl72")}});
  const Frontier nodes = frontier(job, {.systems = {load_system("b200-sxm")}});
  for (const double speed : {35, 50, 75}) {
    const Point point = best(rack, speed).value();
    INFO(speed << " tokens/s/user at " << describe(point.layout));
    CHECK(point.mode == Mode::disaggregated);
    CHECK(point.layout.ep > 8);
    CHECK(point.output_tok_s_per_gpu > best(nodes, speed).value().output_tok_s_per_gpu);
  }
}

}  // namespace
}  // namespace llmsim::test
