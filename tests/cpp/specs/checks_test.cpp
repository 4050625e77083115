#include <limits>
#include <string>

#include "catch.hpp"
#include "specs/checks.hpp"
#include "specs_scratch.hpp"

using namespace llmsim;

namespace {

/// What `check` says of `value` once `change` has been made to it.
template <typename Value, typename Change>
std::string verdict(Value value, Change change) {
  change(value);
  return test::refusal([&] { check(value); });
}

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

}  // namespace

TEST_CASE("structs filled in code are checked as files are") {
  const System system = load_system("h200-sxm");
  CHECK(verdict(system, [](System& s) { s.gpu.peak.clear(); }) == "gpu.peak.bf16: is required");
  CHECK_THAT(verdict(system, [](System& s) { s.gpu.hbm_bandwidth *= not_a_number; }),
             ContainsSubstring("gpu.hbm_bandwidth: must be from"));
  CHECK_THAT(verdict(Model{}, [](Model&) {}), ContainsSubstring("model.hidden"));
  CHECK_THAT(verdict(load_model("dbrx"),
                     [](Model& m) {
                       m.hidden = 1 << 20;
                       m.blocks[0].feed_forward = Experts{1 << 16, 1, 1 << 20};
                     }),
             ContainsSubstring("parameters"));
}

TEST_CASE("a job needs lengths, and one measure of acceptance") {
  const Job job{.model = load_model("llama-2-7b"), .workload = {.isl = 100, .osl = 1}};
  CHECK(verdict(job, [](Job&) {}) == "accepted");
  CHECK_THAT(verdict(job, [](Job& j) { j.workload.osl = 0; }), ContainsSubstring("osl: must be"));
  CHECK(verdict(job, [](Job& j) { j.workload.prefix_hit_rate = 80; }) ==
        "prefix_hit_rate: must be from 0 to 1, not 80");
  CHECK_THAT(verdict(job, [](Job& j) { j.speculation.draft_tokens = 3; }),
             ContainsSubstring("exactly one"));
  CHECK_THAT(verdict(job, [](Job& j) { j.speculation.acceptance_rate = 0.5; }),
             ContainsSubstring("at least 1"));
  CHECK(verdict(job, [](Job& j) { j.speculation = {.draft_tokens = 3, .accepted_tokens = 5}; }) ==
        "accepted_tokens: must be from 1 to 4, not 5");
}

TEST_CASE("degrees and limits stay in range") {
  const Deployment deployment{.system = load_system("h200-sxm")};
  CHECK(verdict(deployment, [](Deployment&) {}) == "accepted");
  CHECK_THAT(verdict(deployment, [](Deployment& d) { d.layout.tp = d.layout.dp = 1 << 16; }),
             ContainsSubstring("not 4294967296"));
  CHECK_THAT(verdict(deployment, [](Deployment& d) { d.prefill = PrefillPool{{.pp = 0}}; }),
             ContainsSubstring("prefill.pp: must be"));

  const Search search{.systems = {deployment.system}};
  CHECK(verdict(search, [](Search&) {}) == "accepted");
  CHECK_THAT(verdict(search, [](Search& s) { s.systems.clear(); }), ContainsSubstring("systems"));
  CHECK_THAT(verdict(search, [](Search& s) { s.layout.ep = -1; }), ContainsSubstring("ep: must"));
  CHECK_THAT(verdict(search, [](Search& s) { s.max_ttft = -1 * second; }),
             ContainsSubstring("not -1 s"));
  CHECK_THAT(verdict(search, [](Search& s) { s.min_tok_s_per_user = not_a_number; }),
             ContainsSubstring("must be finite"));
}
