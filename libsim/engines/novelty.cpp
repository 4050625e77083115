#include "engines/novelty.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/names.hpp"
#include "engines/engine.hpp"
#include "engines/projection.hpp"

namespace llmsim {
namespace {

void add_block_features(std::set<std::string>& features, const Block& block) {
  if (const auto* attention = std::get_if<Attention>(&block.mixer)) {
    features.insert(attention->window ? "windowed attention" : "grouped attention");
    if (attention->indexer) features.insert("block-sparse attention");
    if (attention->shared_cache) features.insert("layers that share a cache");
  } else if (std::holds_alternative<CompressedAttention>(block.mixer)) {
    features.insert("compressed attention");
  } else if (const auto* latent = std::get_if<LatentAttention>(&block.mixer)) {
    features.insert(latent->indexer ? "sparse attention" : "latent attention");
  } else if (const auto* recurrent = std::get_if<Recurrent>(&block.mixer)) {
    features.insert(recurrent->rule == Recurrence::mamba2 ? "Mamba layers" : "linear attention");
  }
  if (const auto* experts = std::get_if<Experts>(&block.feed_forward)) {
    features.insert("experts");
    if (experts->latent) features.insert("latent experts");
  }
  if (block.parallel) features.insert("parallel blocks");
}

/// The log half-width of one side: the known case's, with each excess added in quadrature.
double widened(double known, double model, double system, double features) {
  const auto excess = [&](double side) { return std::max(0.0, side * side - known * known); };
  return std::sqrt(known * known + excess(model) + excess(system) + features);
}

}  // namespace

std::set<std::string> features_of(const Model& model) {
  std::set<std::string> features;
  for (const Block& block : model.blocks) add_block_features(features, block);
  if (model.residual_streams > 1 || model.residual_block > 0) features.insert("mixed residuals");
  return features;
}

Novelty novelty_of(const System& system, Familiarity familiarity) {
  Novelty novelty{.system = familiarity};
  const auto name = [](Architecture architecture) {
    return architecture_names[static_cast<std::size_t>(architecture)];
  };
  if (familiarity == Familiarity::new_gpu) {
    novelty.reasons.push_back(
        fmt::format("{} is unmeasured with these figures, and inherits the shares of {}",
                    system.name, name(system.gpu.architecture)));
  } else if (familiarity == Familiarity::new_architecture) {
    novelty.reasons.push_back(
        fmt::format("the architecture of {} is unmeasured, and inherits the shares of {}",
                    system.name, name(kin_of(system.gpu.architecture).back())));
  }
  return novelty;
}

void add_novelty(Novelty& novelty, const Coverage& coverage, double parameters,
                 const std::set<std::string>& features) {
  // A table's shape columns leave out biases and position tables, which are this small a share.
  constexpr double slack = 1e-3;
  const auto nearest = coverage.model_sizes.lower_bound((1 - slack) * parameters);
  novelty.new_model = nearest == coverage.model_sizes.end() || *nearest > (1 + slack) * parameters;
  if (novelty.new_model) novelty.reasons.emplace_back("no measured row has this model");
  for (const std::string& feature : features) {
    if (coverage.features.contains(feature)) continue;
    ++novelty.new_features;
    novelty.reasons.push_back("no measured row has " + feature);
  }
}

std::optional<Spread> spread_of(const Evidence& evidence, const std::string& mode,
                                const std::string& metric, const Novelty& novelty,
                                double unmeasured_spread) {
  const auto found = evidence.spreads.find(mode + " " + metric);
  if (found == evidence.spreads.end()) return std::nullopt;
  const auto at = [&](Familiarity familiarity) {
    return found->second[static_cast<std::size_t>(familiarity)];
  };
  const Spread known = at(Familiarity::known);
  const Spread model = at(novelty.new_model ? Familiarity::new_model : Familiarity::known);
  const Spread system = at(novelty.system);
  const double features = novelty.new_features * unmeasured_spread * unmeasured_spread;
  return Spread{.low = std::exp(-widened(std::log(known.low), std::log(model.low),
                                         std::log(system.low), features)),
                .high = std::exp(widened(std::log(known.high), std::log(model.high),
                                         std::log(system.high), features))};
}

std::vector<std::string> engine_assumptions(const System& system, std::string_view noun,
                                            const Engine& engine, const Coverage& coverage,
                                            std::optional<Month> asked) {
  std::vector<std::string> lines;
  const Releases* releases = coverage.releases_of(engine.base);
  const std::string as_of = releases ? " as of " + to_string(releases->nearest(asked)) : "";
  lines.push_back(fmt::format("{}: {} {}{}.", system.name, noun, engine.name, as_of));
  if (!engine.projected.empty()) lines.push_back(projection_assumption(engine));
  if (asked && (!releases || releases->nearest(asked) != asked)) {
    lines.push_back(
        fmt::format("No measurement of {} dates from {}, and nothing is extrapolated to it.",
                    engine.name, to_string(*asked)));
  }
  return lines;
}

}  // namespace llmsim
