#pragma once

#include <memory>

#include "graph/stages.hpp"

namespace llmsim {

/// The layers of a model that lists its operators, on one of the data-parallel `ranks`. Its input
/// and its output are empty. Matrices that name no encoding take `format`.
[[nodiscard]] std::shared_ptr<const Layers> listed_layers(const Model& model, Format format,
                                                          Placement ranks = {},
                                                          bool host_tables = false);

}  // namespace llmsim
