#pragma once

#include <functional>

#include "serving/pools.hpp"

namespace llmsim {

/// An estimate with the batch of its decode step, or of its prefill step if it never decodes.
struct Explained {
  Estimate estimate;
  Batch batch;
};

/// `estimate`, on pools that `edit` may change before they are solved.
[[nodiscard]] Outcome<Explained> explained(const Job& job, const Deployment& deployment,
                                           const std::function<void(Pools&)>& edit = {});

}  // namespace llmsim
