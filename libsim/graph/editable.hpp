#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/checked_work.hpp"
#include "graph/stages.hpp"

namespace llmsim {

/// One kind of layer, in the form in which it is edited. Edits throw InputError, and then change
/// nothing. Copies share their operators until one is edited.
class EditableLayer {
 public:
  /// Numbers the operators from `first`.
  EditableLayer(const Segment& segment, OperatorId first, const std::string& name, int count,
                const WorkSite& site);

  [[nodiscard]] bool holds(OperatorId id) const;
  /// As users see them, in running order.
  [[nodiscard]] std::vector<Operator> operators() const;
  [[nodiscard]] Segment segment() const;

  void replace(OperatorId id, const Work& work, std::optional<Tokens> tokens);
  void insert_after(OperatorId id, OperatorId added, std::string name, const Work& work,
                    std::optional<Tokens> tokens);
  void remove(OperatorId id);
  void set_needs(OperatorId id, const std::vector<OperatorId>& needs);

 private:
  struct Dag;  ///< A Boost graph, which is slow to compile.

  /// Keeps `dag`, with its vertices renumbered in running order.
  void store(const Dag& dag);

  std::shared_ptr<const Dag> dag_;
  WorkSite site_;
};

/// A worker's model, open to edits.
struct EditableModel {
  StagedGraph built;                  ///< Before any edit.
  std::vector<EditableLayer> layers;  ///< One for each segment.

  /// Numbers the operators from `next`, which it advances. `prefix` starts each layer's name.
  EditableModel(StagedGraph graph, const WorkSite& site, const std::string& prefix,
                OperatorId& next);

  /// With the edits, ready to be timed.
  [[nodiscard]] StagedGraph compile() const;
};

/// Whether two segments do the same work in the same order.
[[nodiscard]] bool same_work(const Segment& a, const Segment& b);

}  // namespace llmsim
