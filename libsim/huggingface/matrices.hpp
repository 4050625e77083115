#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "huggingface/family.hpp"
#include "llmsim/model.hpp"

// What a checkpoint calls the matrices of its layers.

namespace llmsim {

enum class WeightPart : std::uint8_t { mixer, feed_forward, shared_experts };

/// A matrix of one layer, or the same one of each of its experts.
struct Matrix {
  WeightPart part{};
  std::string module;
  std::vector<std::string_view> spellings;  ///< Of the last part of its name.
  double values = 0;
  int experts = 0;  ///< That have one each; 0 if it is no routed expert's.
};

/// The names of one checkpoint: those of its family, unless its lists show that it has others.
class MatrixNames {
 public:
  /// `words` are those of all the patterns in its quantisation config.
  MatrixNames(const Family& family, bool nested, const std::set<std::string>& words);

  /// `index` counts blocks, of which some families have two in a layer.
  [[nodiscard]] std::vector<Matrix> matrices(const Block& block, std::size_t index,
                                             double hidden) const;

  /// Every name by which a list may call the matrix, for this expert if it is an expert's.
  [[nodiscard]] std::vector<std::string> names(const Matrix& matrix, std::size_t index,
                                               int expert = 0) const;

  [[nodiscard]] std::size_t layer_of(std::size_t index) const { return index / blocks_a_layer_; }

 private:
  const std::set<std::string>* words_;
  std::vector<std::string> stacks_;
  ModuleNames modules_;
  std::size_t blocks_a_layer_;
  bool numbered_halves_;
};

/// Whether a word stands in the names of some model's layers.
[[nodiscard]] bool is_module_word(std::string_view word);

}  // namespace llmsim
