#include "engines/engine.hpp"

#include "catch.hpp"
#include "llmsim/error.hpp"
#include "specs_scratch.hpp"

namespace llmsim {
namespace {

double flops_share(const Engine& engine, Architecture architecture,
                   const std::vector<std::string>& variants) {
  return constants_for<MatmulConstants>(engine, architecture, variants).flops_share;
}

TEST_CASE(
    "the most specific row wins, an unmeasured architecture takes its nearest, and a later file "
    "overrides") {
  const test::Scratch folder;
  const std::string base = folder.write("base.yaml", R"(version: 1
gemm:
  - {architecture: hopper, for: fp8, flops_share: 0.3}
  - {architecture: hopper, flops_share: 0.2}
  - {flops_share: 0.1}
)");
  const Engine engine = load_engine(base);
  CHECK(flops_share(engine, Architecture::blackwell, {"fp8"}) == 0.1);
  CHECK(flops_share(engine, Architecture::hopper, {"bf16"}) == 0.2);
  CHECK(flops_share(engine, Architecture::hopper, {"nvfp4", "fp8"}) == 0.3);
  CHECK(flops_share(engine, Architecture::cdna3, {"fp8"}) == 0.3);

  const Engine mine = load_engine(
      folder.write("mine.yaml", "version: 1\nextends: base.yaml\ngemm: {flops_share: 0.4}\n"));
  CHECK(flops_share(mine, Architecture::hopper, {"fp8"}) == 0.4);
  CHECK(flops_share(load_engine(base, {{"engine.gemm.flops_share", "0.5"}}), Architecture::hopper,
                    {"fp8"}) == 0.5);
}

TEST_CASE("a constant outside its bounds, without its unit or misspelt is refused") {
  const auto set = [](const char* path, const char* value) {
    return load_engine("vllm", {{path, value}});
  };
  CHECK_THROWS_WITH(set("engine.gemm.flops_share", "1.2"), ContainsSubstring("flops_share"));
  CHECK_THROWS_WITH(set("engine.serving.step_overhead", "2"), ContainsSubstring("unit"));
  CHECK_THROWS_WITH(set("engine.serving.step_overhed", "2 ms"), ContainsSubstring("step_overhead"));
  CHECK_THROWS_WITH(load_engine("vlm"), ContainsSubstring("vllm"));
}

}  // namespace
}  // namespace llmsim
