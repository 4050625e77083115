#include "huggingface/quantisation.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <variant>

#include "base/blocks.hpp"
#include "base/precision.hpp"
#include "huggingface/layers.hpp"
#include "huggingface/matrices.hpp"

namespace llmsim {
namespace {

// Real lists take a second at the most.
constexpr std::chrono::seconds matching_time{10};
constexpr std::size_t most_unmatched = 200;

/// Finds the formats of matrices.
class FormatFinder {
 public:
  explicit FormatFinder(std::vector<Scheme>& schemes) : schemes_(&schemes) {}

  /// Wildcards are tried on `stand_ins`, once while those stay the same: they are the slow part.
  std::optional<Format> format_of(const std::vector<std::string>& names, bool routed,
                                  const std::vector<std::string>& stand_ins,
                                  bool targets_only = false) {
    if (stand_ins != stand_ins_) fits_.clear();
    stand_ins_ = stand_ins;
    std::optional<Format> found;
    // Every list is tried, so that each knows which of its entries match something.
    for (Scheme& scheme : *schemes_) {
      const bool ignored = among(scheme.ignored, names);
      std::optional<Format> named;
      std::optional<Format> of_experts;
      std::optional<Format> general;
      for (QuantisedGroup& group : scheme.groups) {
        if (group.targets) {
          if (among(*group.targets, names) && !named) named = group.format;
        } else if (!targets_only && (routed || !group.experts_only)) {
          (group.experts_only ? of_experts : general) = group.format;
        }
      }
      if (!found && !ignored) found = named ? named : of_experts ? of_experts : general;
    }
    return found;
  }

 private:
  bool among(ModulePatterns& patterns, const std::vector<std::string>& names) {
    const auto [fits, is_new] = fits_.try_emplace(&patterns, false);
    if (is_new) {
      for (const std::string& name : stand_ins_)
        fits->second = patterns.fits_wildcard(name, deadline_) || fits->second;
    }
    bool named = false;
    for (const std::string& name : names) named = patterns.is_named(name) || named;
    return named || fits->second;
  }

  std::vector<Scheme>* schemes_;
  std::vector<std::string> stand_ins_;
  std::map<const ModulePatterns*, bool> fits_;
  ModulePatterns::Deadline deadline_ = ModulePatterns::Deadline::clock::now() + matching_time;
};

/// The values that are stored in each format.
class FormatTally {
 public:
  void add(Format format, double values) {
    if (values > 0) values_[to_string(format)] += values;
  }
  void add(const FormatTally& other) {
    for (const auto& [format, values] : other.values_) values_[format] += values;
  }

  /// Empty if there are no values.
  [[nodiscard]] std::optional<StoredAs> stored() const {
    if (values_.empty()) return std::nullopt;
    StoredAs result{.format = parse_format(
                        std::ranges::max_element(values_, {}, &Values::value_type::second)->first)};
    double count = 0;
    Bytes size;
    for (const auto& [format, values] : values_) {
      count += values;
      size += values * value_size(parse_format(format));
    }
    if (values_.size() > 1) result.bits = 8 * size.in(byte) / count;
    return result;
  }

 private:
  using Values = std::map<std::string, double>;
  Values values_;
};

using PartTallies = std::array<FormatTally, 3>;  // By WeightPart.
constexpr std::array part_formats{&Block::mixer_format, &Block::feed_forward_format,
                                  &Block::shared_format};

/// Each expert is looked up by name if `numbered`. Otherwise, and for wildcards, the first and the
/// last stand for half of them each.
PartTallies tally_layer(const std::vector<Matrix>& matrices, std::size_t index,
                        const MatrixNames& names, bool numbered, FormatFinder& finder) {
  PartTallies parts;
  for (const Matrix& matrix : matrices) {
    FormatTally& tally = parts.at(static_cast<std::size_t>(matrix.part));
    const int count = std::max(1, matrix.experts);
    for (const auto& [first, end] : {std::pair(0, count / 2), std::pair(count / 2, count)}) {
      const std::vector<std::string> stand_ins =
          names.names(matrix, index, end == count ? end - 1 : 0);
      const int step = numbered ? 1 : end - first;
      for (int expert = first; expert < end; expert += step) {
        const auto format =
            finder.format_of(numbered ? names.names(matrix, index, expert) : stand_ins,
                             matrix.experts > 0, stand_ins);
        tally.add(format.value_or(Format{}), step * matrix.values);
      }
    }
  }
  return parts;
}

Format& usual_format(Precision& precision, const Block& block, std::size_t part) {
  const bool routed = std::holds_alternative<Experts>(block.feed_forward);
  return *std::array{&precision.attention, routed ? &precision.experts : &precision.mlp,
                     &precision.shared_experts}
              .at(part);
}

/// The commonest format of each part. One that the model lacks follows attention.
void set_usual_formats(Precision& precision, const std::vector<Block>& layers,
                       const std::vector<PartTallies>& tallies) {
  std::map<Format*, FormatTally> totals;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    for (std::size_t part = 0; part < part_formats.size(); ++part)
      totals[&usual_format(precision, layers[i], part)].add(tallies[i].at(part));
  }
  for (Format* format :
       {&precision.attention, &precision.mlp, &precision.shared_experts, &precision.experts})
    *format = totals[format].stored().value_or(StoredAs{.format = precision.attention}).format;
}

/// Layers are of one kind if each part has the same commonest format. Their bits are averaged.
std::vector<Block> blocks_with_formats(Precision& precision, std::vector<Block> layers,
                                       const std::vector<PartTallies>& tallies) {
  for (std::size_t i = 0; i < layers.size(); ++i) {
    for (std::size_t part = 0; part < part_formats.size(); ++part) {
      if (const auto stored = tallies[i].at(part).stored())
        layers[i].*part_formats.at(part) = StoredAs{.format = stored->format};
    }
  }
  std::vector<Block> blocks = merge_layers(layers);
  for (Block& block : blocks) {
    Block kind = block;
    kind.count = 1;
    kind.leading = false;
    for (std::size_t part = 0; part < part_formats.size(); ++part) {
      FormatTally tally;
      for (std::size_t i = 0; i < layers.size(); ++i) {
        if (layers[i] == kind) tally.add(tallies[i].at(part));
      }
      const StoredAs usual{.format = usual_format(precision, block, part)};
      block.*part_formats.at(part) = tally.stored() == usual ? std::nullopt : tally.stored();
    }
  }
  return blocks;
}

/// Whether an entry is for a tower, a router, a norm or the like, or for a prediction layer.
bool is_uncounted(const std::vector<std::string>& words, std::size_t depth, int mtp_layers) {
  const auto stack = std::ranges::find(words, "layers");
  if (stack != words.end() && std::next(stack) != words.end()) {
    // Not every config that has a prediction layer counts it.
    for (int spare = 0; spare < std::max(1, mtp_layers); ++spare) {
      if (*std::next(stack) == std::to_string(depth + static_cast<std::size_t>(spare))) return true;
    }
  }
  return std::ranges::any_of(words, is_uncounted_module);
}

/// An entry that spares a module which this model lacks changes nothing, if its words are known.
void report_unmatched(Quantisation& quantisation, std::size_t depth, int mtp_layers) {
  std::map<std::string, std::size_t> counts;
  const auto report = [&](const ModulePatterns& patterns, bool spares) {
    for (const UnreadKey& entry : patterns.unmatched()) {
      const std::vector<std::string> words = words_of(entry.value);
      const bool lenient = spares || entry.key == "layer_quant_config";
      if (is_uncounted(words, depth, mtp_layers) ||
          (lenient && std::ranges::all_of(words, is_module_word)))
        continue;
      if (const std::size_t count = ++counts[entry.key]; count <= most_unmatched)
        quantisation.unread.push_back({entry.key, count < most_unmatched ? entry.value : ""});
    }
  };
  for (const Scheme& scheme : quantisation.schemes) {
    report(scheme.ignored, true);
    for (const QuantisedGroup& group : scheme.groups) {
      if (group.targets) report(*group.targets, false);
    }
  }
}

std::set<std::string> words_in(const std::vector<Scheme>& schemes) {
  std::set<std::string> words;
  for (const Scheme& scheme : schemes) {
    scheme.ignored.add_words(words);
    for (const QuantisedGroup& group : scheme.groups) {
      if (group.targets) group.targets->add_words(words);
    }
  }
  return words;
}

}  // namespace

void apply_quantisation(Model& model, std::vector<Block> layers, Quantisation& quantisation,
                        const Family& family, bool nested) {
  const std::set<std::string> words = words_in(quantisation.schemes);
  const MatrixNames names(family, nested, words);
  const bool numbered = words.contains(std::string(numbered_expert));
  FormatFinder finder(quantisation.schemes);
  std::vector<PartTallies> tallies;
  tallies.reserve(layers.size());
  for (std::size_t i = 0; i < layers.size(); ++i)
    tallies.push_back(
        tally_layer(names.matrices(layers[i], i, model.hidden), i, names, numbered, finder));

  const std::vector<std::string> heads{"lm_head", "language_model.lm_head", "head"};
  const std::optional<Format> head = finder.format_of(heads, false, heads, true);
  if (head != Format{} && !model.tied_embeddings) model.head_format = head;
  const std::vector<std::string> tables{"Embedding", "model.embed_tokens"};
  if (finder.format_of(tables, false, tables, true).value_or(Format{}) != Format{})
    quantisation.warnings.emplace_back("the embedding table counts as 16-bit");
  report_unmatched(quantisation, names.layer_of(layers.size()), model.mtp_layers);

  Precision& precision = model.checkpoint;
  set_usual_formats(precision, layers, tallies);
  model.blocks = blocks_with_formats(precision, std::move(layers), tallies);
  precision.kv_cache = quantisation.kv_cache;
  const bool weights_only =
      !quantisation.schemes.empty() && quantisation.schemes.front().weights_only;
  for (const Format format :
       {precision.attention, precision.mlp, precision.shared_experts, precision.experts}) {
    if (format.encoding == Encoding::fp8_block) model.block_scaled_fp8 = true;
    // Kernels for MXFP4 narrow their inputs as they run, whatever the checkpoint says.
    const bool settled = format.encoding == Encoding::bf16 || format.encoding == Encoding::mxfp4 ||
                         has_groups(format.encoding);
    if (weights_only && !settled) precision.math = Arithmetic::bf16;
  }
  model.narrow_attention = has_experts(model) && value_size(precision.attention) < 1 * byte;
}

}  // namespace llmsim
