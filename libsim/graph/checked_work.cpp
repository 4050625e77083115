#include "graph/checked_work.hpp"

#include <variant>

#include "base/names.hpp"
#include "base/text.hpp"
#include "specs/checker.hpp"
#include "specs/listed_operators.hpp"

namespace llmsim {
namespace {

// Far above real use, and low enough that every product of sizes stays finite.
constexpr double largest_size = 1e12;
constexpr Range one_or_more{1, largest_size};
constexpr Range above_zero{1e-6, largest_size};
constexpr Range zero_or_more{0, largest_size};

template <typename Kind>
concept HasMatrices = requires(Kind work) { work.weight_size; };

Bytes usual_cache(const AttentionShape& work, const WorkSite& site) {
  return work.kv_heads * work.widths * value_size(site.kv_cache);
}

double fewest_domains(double ranks, const WorkSite& site) {
  return place(static_cast<int>(ranks), site.domain).domains;
}

/// Checks each kind of work, and fills it in.
struct Completion {
  const Checker& fields;
  Tokens tokens;
  WeightType nearest;
  const WorkSite& site;

  void weights(HasMatrices auto& work) const {
    if (!work.encoding) work.weight_size = work.weight_size.value_or(nearest.size);
    work.encoding = work.encoding.value_or(nearest.encoding);
    fields.within("encoding", static_cast<int>(*work.encoding), {0, encoding_names.size() - 1});
    work.weight_size = work.weight_size.value_or(value_size({.encoding = *work.encoding}));
    fields.within("weight_size", work.weight_size, {1e-3, 16});
  }

  void group(double ranks, double domains) const {
    fields.within("ranks", ranks, {1, 1.0 * site.gpus});
    fields.within("domains", domains, {fewest_domains(ranks, site), ranks});
  }

  void operator()(Matmul& work) const {
    fields.within("inputs", work.inputs, one_or_more);
    fields.within("outputs", work.outputs, one_or_more);
    weights(work);
  }

  void operator()(const Elementwise& work) const {
    fields.within("traffic", work.traffic, above_zero);
    fields.within("kernels", work.kernels, zero_or_more);
  }

  void operator()(AttentionShape& work) const {
    if (tokens > Tokens::prompts)
      fields.refuse("tokens", "must be all, decoding or prompts for attention");
    fields.within("heads", work.heads, one_or_more);
    fields.within("kv_heads", work.kv_heads, {1, work.heads});
    fields.within("widths", work.widths, one_or_more);
    work.cache = work.cache.value_or(usual_cache(work, site));
    fields.within("cache", work.cache, above_zero);
    fields.within("recent", work.recent, zero_or_more);
    fields.within("window", work.window, work.recent > 0 ? zero_or_more : one_or_more);
    fields.within("top_k", work.top_k, one_or_more);
    fields.within("density", work.density, above_zero);
    if (work.chunked && !work.window)
      fields.refuse("chunked", "needs a window, which is the length of a chunk");
  }

  void operator()(const Scan& work) const {
    fields.within("state", work.state, above_zero);
    fields.within("work", work.work.in(flop), above_zero);
    fields.within("kept", work.kept, zero_or_more);
  }

  void operator()(RoutedExperts& work) const {
    fields.within("hidden", work.hidden, one_or_more);
    fields.within("width", work.width, above_zero);
    fields.within("matrices", work.matrices, one_or_more);
    fields.within("local", work.local, one_or_more);
    fields.within("ranks", work.ranks, {1, 1.0 * site.gpus});
    fields.within("spare_share", work.spare_share, zero_or_more);
    const double distinct = work.local * work.ranks / (1 + work.spare_share);
    fields.within("top_k", work.top_k, {above_zero.low, distinct * (1 + 1e-14)});
    weights(work);
  }

  void operator()(TokenCollective& work) const {
    fields.within("kind", static_cast<int>(work.kind), {0, collective_names.size() - 1});
    fields.within("per_token", work.per_token, above_zero);
    work.ranks = work.ranks.value_or(site.tp);
    fields.within("ranks", work.ranks, {1, 1.0 * site.gpus});
    work.domains = work.domains.value_or(fewest_domains(*work.ranks, site));
    group(*work.ranks, *work.domains);
  }

  void operator()(const Exchange& work) const {
    group(work.ranks, work.domains);
    fields.within("copy", work.copy, above_zero);
    fields.within("expert_copies", work.expert_copies, above_zero);
    fields.within("rank_copies", work.rank_copies, above_zero);
    fields.within("domain_copies", work.domain_copies, above_zero);
    fields.within("share", work.share, {above_zero.low, 1});
  }

  void operator()(Convolution& work) const {
    check_shape(fields, work);
    weights(work);
  }

  void operator()(const GroupNorm& work) const { check_shape(fields, work); }
  void operator()(const FullAttention& work) const { check_shape(fields, work); }

  void operator()(const Gather& work) const {
    check_shape(fields, work);
    group(work.ranks, work.domains);
    if (work.source == GatherSource::hbm) fields.within("ranks", work.ranks, {1, 1});
  }
};

struct Emptying {
  const WorkSite& site;

  template <typename Kind>
  void operator()(Kind& work) const {
    if constexpr (HasMatrices<Kind>) {
      if (work.weight_size == value_size({.encoding = encoding_of(work)})) work.weight_size.reset();
    }
  }
  void operator()(AttentionShape& work) const {
    if (work.cache == usual_cache(work, site)) work.cache.reset();
  }
  void operator()(TokenCollective& work) const {
    if (work.domains == fewest_domains(group_of(work).ranks, site)) work.domains.reset();
  }
};

}  // namespace

Work checked_work(std::string_view name, Work work, Tokens tokens, WeightType nearest,
                  const WorkSite& site) {
  const std::string quoted = in_quotes(name);
  const Checker fields(quoted);
  fields.within("tokens", static_cast<int>(tokens), {0, static_cast<int>(Tokens::worker)});
  std::visit(Completion{fields, tokens, nearest, site}, work);
  return work;
}

Work without_derived(Work work, const WorkSite& site) {
  std::visit(Emptying{site}, work);
  return work;
}

Tokens usual_tokens(const Work& work, Tokens before) {
  if (std::holds_alternative<RoutedExperts>(work)) return Tokens::worker;
  return before == Tokens::sampled ? before : Tokens::all;
}

std::optional<WeightType> weight_type_of(const Work& work) {
  return std::visit(
      []<typename Kind>(const Kind& kind) -> std::optional<WeightType> {
        if constexpr (HasMatrices<Kind>) return WeightType{encoding_of(kind), weight_size_of(kind)};
        return std::nullopt;
      },
      work);
}

}  // namespace llmsim
