#pragma once

#include <optional>
#include <string_view>

#include "graph/shard.hpp"

namespace llmsim {

/// What the empty fields of a user's work follow.
struct WorkSite {
  int tp = 1;
  int gpus = 1;    ///< Of the whole deployment.
  int domain = 1;  ///< GPUs in a scale-up domain.
  Format kv_cache;
};

/// The work with its empty fields filled in. Throws InputError for what no GPU could do.
[[nodiscard]] Work checked_work(std::string_view name, Work work, Tokens tokens, WeightType nearest,
                                const WorkSite& site);

/// Empties the fields that only follow from others, so that they still do in a changed copy.
[[nodiscard]] Work without_derived(Work work, const WorkSite& site);

/// The tokens of new work that comes after an operator on `before`.
[[nodiscard]] Tokens usual_tokens(const Work& work, Tokens before);

/// Empty for work without matrices.
[[nodiscard]] std::optional<WeightType> weight_type_of(const Work& work);

}  // namespace llmsim
