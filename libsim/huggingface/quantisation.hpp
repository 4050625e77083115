#pragma once

#include <vector>

#include "huggingface/family.hpp"
#include "huggingface/schemes.hpp"
#include "llmsim/model.hpp"

namespace llmsim {

/// Gives `model` its blocks, from its `layers` in order, with the format that most of each part's
/// weights have, and for each layer what differs from that. `nested` says that the language model
/// is a part of a multimodal one. Entries that match no module are added to `quantisation.unread`.
void apply_quantisation(Model& model, std::vector<Block> layers, Quantisation& quantisation,
                        const Family& family, bool nested);

}  // namespace llmsim
