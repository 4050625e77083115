#include <array>
#include <random>
#include <string>
#include <tuple>

#include "catch.hpp"
#include "llmsim/model.hpp"
#include "specs_scratch.hpp"

using namespace llmsim;

namespace {

auto fields(const Model& m) {
  return std::tie(m.name, m.source, m.assumption, m.hidden, m.vocab, m.tied_embeddings,
                  m.learned_positions, m.norm_vectors, m.max_context, m.mtp_layers, m.blocks,
                  m.checkpoint, m.block_scaled_fp8, m.narrow_attention, m.warnings);
}

void expect_round_trip(const Model& model, const test::Scratch& scratch) {
  const std::string text = to_yaml(model);
  INFO(text);
  const Model loaded = load_model(scratch.write("saved.yaml", text));
  CHECK((fields(loaded) == fields(model)));
}

/// Draws valid models that use every field.
class Draw {
 public:
  Model model() {
    Model model{text(), text(),   text(),   size(),  size(),
                coin(), below(3), below(3), maybe(), below(3)};
    for (int i = below(3); i >= 0; --i) model.blocks.push_back(block());
    model.checkpoint = {format(), format(), format(), format(), format()};
    if (coin()) model.checkpoint.math = static_cast<Arithmetic>(below(5));
    model.block_scaled_fp8 = coin();
    model.narrow_attention = coin();
    for (int i = below(3); i > 0; --i) model.warnings.push_back(text());
    return model;
  }

 private:
  int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }
  bool coin() { return below(2) == 1; }
  int size() { return 1 + below(64); }
  std::optional<int> maybe() { return coin() ? std::optional(size()) : std::nullopt; }

  std::string text() {
    const auto words = std::to_array<std::string>(
        {"null",     "~",         "a: b",       "#x",     "\"",
         "'",        "\\",        "[",          "{x}",    "*a",
         "- a",      "x\n---\ny", "x\r\ty",     "\u00e9", "x\u00a0y",
         "x\u0085y", "\ufeff",    "\U0001F680", "\x1b",   std::string(1, '\0')});
    const auto word = [&] { return words.at(random_() % words.size()); };
    return coin() ? word() : word() + word();
  }

  Format format() {
    if (coin()) return {Encoding::int4, below(200)};
    return {static_cast<Encoding>(below(11))};
  }

  Mixer mixer() {
    if (coin()) {
      const std::optional<int> window = maybe();
      return Attention{8,
                       1 << below(4),
                       size(),
                       window,
                       window && coin(),
                       coin(),
                       coin(),
                       static_cast<AttentionBias>(below(3)),
                       static_cast<QkNorm>(below(3))};
    }
    if (coin())
      return Recurrent{static_cast<Recurrence>(below(2)), 8, size(), 2, size(), 1 + below(5)};
    LatentAttention latent{size(), maybe(), size(), size(), below(9), size()};
    if (coin()) latent.indexer = Indexer{size(), size(), size()};
    return latent;
  }

  Block block() {
    Block block{size(), mixer(), Mlp{size(), coin(), coin()}, false, coin(), below(5)};
    if (coin()) {
      const int shared = below(3);
      block.feed_forward =
          Experts{64, size(), size(), coin(), coin(), shared, shared > 0 && coin()};
    }
    const int form = below(5);
    if (form == 0) block.mixer = {};
    if (form == 1) block.feed_forward = {};
    block.parallel = form == 2;
    return block;
  }

  std::mt19937 random_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat.
};

}  // namespace

TEST_CASE("a saved model reads back the same, whatever its text holds") {
  const test::Scratch scratch;
  for (const auto& names : {model_names(), listed_model_names()}) {
    for (const std::string& name : names) expect_round_trip(load_model(name), scratch);
  }
  Draw draw;
  for (int i = 0; i < 300; ++i) expect_round_trip(draw.model(), scratch);
}
