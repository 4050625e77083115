#include "graph/listed_layers.hpp"

#include <utility>

namespace llmsim {

std::shared_ptr<const Layers> listed_layers(const Model& model, Format format, Placement ranks,
                                            bool host_tables) {
  Layers layers;
  for (const Block& block : model.blocks) {
    SegmentBuilder graph;
    graph.enter(Part::feed_forward);
    for (auto [name, work, vectors, frozen] : block.operators) {
      if (auto* matrix = std::get_if<Convolution>(&work)) {
        const Format own = matrix->encoding ? Format{.encoding = *matrix->encoding} : format;
        matrix->encoding = own.encoding;
        matrix->weight_size = value_size(own);
      } else if (auto* table = std::get_if<Gather>(&work)) {
        const bool sharded = table->source != GatherSource::hbm;
        if (sharded && host_tables) table->source = GatherSource::host;
        table->ranks = sharded ? ranks.ranks : 1;
        table->domains = sharded ? ranks.domains : 1;
      }
      graph.then({.name = std::move(name), .work = work, .vectors = vectors, .frozen = frozen});
    }
    layers.order.insert(layers.order.end(), block.count, layers.segments.size());
    layers.segments.push_back(graph.finish());
  }
  layers.segments.resize(model.blocks.size() + 2);
  return compiled(std::move(layers));
}

}  // namespace llmsim
