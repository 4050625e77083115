#include <string>

#include "base/names.hpp"
#include "catch.hpp"
#include "llmsim/units.hpp"
#include "specs_scratch.hpp"
#include "yaml/fields.hpp"
#include "yaml/settings.hpp"

using namespace llmsim;
using test::refusal;

namespace {

YamlNode scalar(const std::string& text) {
  YamlNode node;
  node.kind = YamlNode::Kind::scalar;
  node.text = text;
  return node;
}

template <typename Amount>
double base_units(const std::string& text) {
  return Field(scalar(text), "x").quantity<Amount>({0, 1e30}).base_units();
}

template <typename Amount>
std::string unit_error(const std::string& text) {
  return refusal([&] { return base_units<Amount>(text); });
}

int whole(const std::string& text) { return Field(scalar(text), "x").integer(1, 1 << 30); }

}  // namespace

TEST_CASE("quantities are read with their units") {
  CHECK(base_units<Time>("5s") == 5);
  CHECK_THAT(base_units<Time>(" 50 ms "), WithinRel(0.05, 1e-12));
  CHECK_THAT(base_units<Time>("5\u00a0\u00b5s"), WithinRel(5e-6, 1e-12));
  CHECK(base_units<Time>("3y") == 94'608'000);
  CHECK_THAT(base_units<Bandwidth>("9.6TB/s"), WithinRel(9.6e12, 1e-12));
  CHECK(base_units<Bandwidth>("400 Gb/s") == 50e9);
  CHECK(base_units<Bandwidth>("400Gbps") == 50e9);
  CHECK(base_units<Bytes>("81559 MiB") == 85'520'809'984);
  CHECK(base_units<Bytes>("80 GB") == 80e9);
  CHECK(base_units<FlopRate>("989 TFLOP/s") == 989e12);
  CHECK(base_units<FlopRate>("2.5 PFLOPS") == 2.5e15);
  CHECK(base_units<Power>("700 W") == 700);
}

TEST_CASE("a quantity without the right unit or a sound number is refused") {
  CHECK(unit_error<Time>("5") == "x: '5' needs a unit; use one of ns, us, ms, s, min, h, d, y");
  CHECK_THAT(unit_error<Bandwidth>("8 TB"), ContainsSubstring("wrong unit"));
  CHECK_THAT(unit_error<Bandwidth>("400 gb/s"), ContainsSubstring("wrong unit"));
  CHECK_THAT(unit_error<Bandwidth>("4,8 TB/s"), ContainsSubstring("has a comma"));
  CHECK_THAT(unit_error<Time>("-5 ms"), ContainsSubstring("not -5 ms"));
  for (const std::string text : {"nan s", "inf s", ".inf", "1e999 s", "1e308 y", "fast", ""}) {
    CHECK_THAT(unit_error<Time>(text), ContainsSubstring("not a finite number"));
  }
}

TEST_CASE("whole numbers take binary suffixes") {
  CHECK(whole("32k") == 32'768);
  CHECK(whole("1.5K") == 1'536);
  CHECK(whole("1m") == 1'048'576);
  CHECK(whole("128_256") == 128'256);
  CHECK_THAT(refusal([] { return whole("2.5"); }), ContainsSubstring("whole number"));
  CHECK_THAT(refusal([] { return whole("8 GPUs"); }), ContainsSubstring("whole number"));
  CHECK(refusal([] { return whole("0"); }) == "x: must be from 1 to 1073741824, not 0");
  CHECK_THAT(refusal([] { return whole("1e20"); }), ContainsSubstring("not 1e+20"));
}

TEST_CASE("unknown keys and choices get a suggestion") {
  const YamlNode root = parse_document("topology: Torus 3D\nnetwrok: inifniband\n", "f.yaml");
  const Field field(root, "net");
  CHECK(field["topology"].choice(topology_names) == 3);
  CHECK(refusal([&] { field.expect_keys({"topology", "network"}); }) ==
        "f.yaml:2: net.netwrok: unknown key; did you mean network?");
  CHECK_THAT(refusal([&] { return field["netwrok"].choice(network_names); }),
             ContainsSubstring("did you mean infiniband?"));
  CHECK_THAT(refusal([&] { return field["topology"].choice(mode_names); }),
             ContainsSubstring("choose from aggregated, disaggregated"));
  CHECK(refusal([&] { return field["domain"]; }) == "f.yaml:1: net.domain: is required");
  CHECK_THAT(refusal([&] { return field["topology"].flag(); }), ContainsSubstring("true or false"));
  CHECK_THAT(refusal([&] { return field.items(); }), ContainsSubstring("expected a list"));
}

TEST_CASE("a flag is named as it is typed") {
  YamlNode flags;
  flags.kind = YamlNode::Kind::map;
  overlay(flags.child("attention_dp"), scalar("0"));
  CHECK(refusal([&] { return Field(flags, "--")["attention_dp"].integer(1, 8); }) ==
        "--attention-dp: must be from 1 to 8, not 0");
}

TEST_CASE("settings are sorted by their root") {
  const Settings own = settings_under("engine", {{"gpu.sms", "1"}, {"engine.a.b", "2"}});
  REQUIRE(own.size() == 1);
  CHECK(own[0].path == "engine.a.b");
  CHECK_THAT(refusal([] { return settings_under("model", {{"gpus.sms", "1"}}); }),
             ContainsSubstring("did you mean gpu?"));
  for (const std::string path : {"", "gpu", "gpu..sms", "hbm_bandwidth"}) {
    CHECK_THAT(refusal([&] { return settings_under("gpu", {{path, "1"}}); }),
               ContainsSubstring("expected a path"));
  }
}
