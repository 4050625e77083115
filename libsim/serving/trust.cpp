#include "serving/trust.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "specs/layout.hpp"
#include "specs/names.hpp"

namespace llmsim {
namespace {

constexpr double long_context = 48 * 1024;

void add_block_features(std::set<std::string>& features, const Block& block) {
  if (const auto* attention = std::get_if<Attention>(&block.mixer)) {
    features.insert(attention->window ? "windowed attention" : "grouped attention");
  } else if (const auto* latent = std::get_if<LatentAttention>(&block.mixer)) {
    features.insert(latent->indexer ? "sparse attention" : "latent attention");
  } else if (const auto* recurrent = std::get_if<Recurrent>(&block.mixer)) {
    features.insert(recurrent->rule == Recurrence::mamba2 ? "Mamba layers" : "linear attention");
  }
  if (std::holds_alternative<Experts>(block.feed_forward)) features.insert("experts");
  if (block.parallel) features.insert("parallel blocks");
}

void add_layout_features(std::set<std::string>& features, const Layout& layout,
                         const System& system) {
  const int width = layout.tp * layout.attention_dp;
  const std::string network(network_names[static_cast<std::size_t>(system.scale_out.network)]);
  if (width > 1)
    features.insert(fmt::format(
        "a {} fabric", topology_names[static_cast<std::size_t>(system.scale_up.topology)]));
  if (layout.tp > system.scale_up.domain) {
    features.insert("tensor parallelism across " + network);
  } else if (width > system.scale_up.domain) {
    features.insert("expert parallelism across " + network);
  }
  if (layout.tp > 16) features.insert("tensor parallelism beyond 16 GPUs");
  if (layout.tp > 1 && layout.attention_dp > 1)
    features.insert("tensor parallelism inside attention DP");
  if (layout.pp > 1) features.insert("pipelined serving");
  if (layout.overlap) features.insert("overlapped micro-batches");
}

/// The log half-width of one side: the known case's, with each excess added in quadrature.
double widened(double known, double model, double system, double features) {
  const auto excess = [&](double side) { return std::max(0.0, side * side - known * known); };
  return std::sqrt(known * known + excess(model) + excess(system) + features);
}

template <typename Value>
Interval<Value> around(Value value, Spread spread) {
  return {.low = value * spread.low, .high = value * spread.high};
}

Spread inverse(Spread spread) { return {.low = 1 / spread.high, .high = 1 / spread.low}; }

}  // namespace

std::set<std::string> features_of(const Service& service, const Cluster& cluster,
                                  const System& system, const std::string& engine) {
  std::set<std::string> features;
  for (const Block& block : service.model.blocks) add_block_features(features, block);
  add_layout_features(features, cluster.worker.layout(), system);
  if (cluster.prefill) add_layout_features(features, cluster.prefill->layout(), system);

  const Format weights =
      has_experts(service.model) ? service.precision.experts : service.precision.mlp;
  features.insert(
      fmt::format("{} weights", encoding_names[static_cast<std::size_t>(weights.encoding)]));
  if (cluster.prefill) features.insert("disaggregated " + engine);
  if (!cluster.one_system) features.insert("pools of two systems");
  if (service.drafter)
    features.insert(service.drafter_is_mtp ? "multi-token prediction" : "a draft model");
  if (service.demand.prompt < service.demand.isl) features.insert("a prefix cache");
  if (service.demand.isl + service.demand.osl > long_context)
    features.insert("contexts beyond 48k tokens");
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

void add_novelty(Novelty& novelty, const Evidence& evidence, double parameters,
                 const std::set<std::string>& features) {
  novelty.new_model = !evidence.model_sizes.contains(parameters);
  if (novelty.new_model) novelty.reasons.emplace_back("no measured row has this model");
  for (const std::string& feature : features) {
    if (evidence.features.contains(feature)) continue;
    ++novelty.new_features;
    novelty.reasons.push_back("no measured row has " + feature);
  }
}

Novelty novelty_of(const Service& service, const Cluster& cluster, const Platform& platform,
                   const Platform& prefill) {
  const Platform& stranger = prefill.familiarity > platform.familiarity ? prefill : platform;
  Novelty novelty = novelty_of(stranger.system, stranger.familiarity);
  add_novelty(novelty, platform.engine.evidence, service.parameters,
              features_of(service, cluster, platform.system, platform.engine.base));
  return novelty;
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

std::optional<Uncertainty> uncertainty_of(const Point& point, const Novelty& novelty,
                                          const Platform& platform) {
  const std::string mode(mode_names[static_cast<std::size_t>(point.mode)]);
  const auto spread = [&](const char* metric) {
    return spread_of(platform.engine.evidence, mode, metric, novelty,
                     platform.device.serving.unmeasured_spread);
  };
  const auto ttft = spread("ttft_ms");
  const auto tpot = spread("tpot_ms");
  const auto throughput = spread("output_tok_s_per_gpu");
  if (!ttft || !tpot || !throughput) return std::nullopt;

  Uncertainty result{.ttft = around(point.ttft, *ttft),
                     .output_tok_s_per_gpu = around(point.output_tok_s_per_gpu, *throughput),
                     .reasons = novelty.reasons};
  if (point.tpot) result.tpot = around(*point.tpot, *tpot);
  if (point.tok_s_per_user) result.tok_s_per_user = around(*point.tok_s_per_user, inverse(*tpot));
  if (point.cost_per_m_output_tokens)
    result.cost_per_m_output_tokens = around(*point.cost_per_m_output_tokens, inverse(*throughput));
  return result;
}

}  // namespace llmsim
