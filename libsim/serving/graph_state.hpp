#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graph/editable.hpp"
#include "llmsim/graph.hpp"
#include "serving/pools.hpp"
#include "training/account.hpp"

namespace llmsim {

struct ServingOrigin {
  ResolvedJob resolved;
  Pools pools;
  Device device;
  Device prefill_device;
};

struct TrainingOrigin {
  TrainingSetup setup;
  TrainingLayout layout;
};

struct CostGraph::State {
  /// The worker's, then a prefill pool's if that is split differently.
  std::vector<EditableModel> models;
  OperatorId next_id = 0;
  std::shared_ptr<const ServingOrigin> serving;    ///< The question that the graph was built for,
  std::shared_ptr<const TrainingOrigin> training;  ///< which is one of these two.
  Batch usual_batch;
  std::string title;
};

/// A serving graph's pools, with its edits.
[[nodiscard]] Pools edited_pools(const CostGraph::State& state, const ResolvedJob& resolved,
                                 Pools pools);

/// Throws the InputError for a graph that was built for another `what`, unless `same`.
void require_same(bool same, std::string_view what);

/// Said of every answer from an edited graph.
inline constexpr const char* edited_assumption =
    "The cost graph is edited. Its new work is timed as today's kernels of the same kind would run "
    "it.";

}  // namespace llmsim
