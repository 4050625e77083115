#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <span>
#include <unordered_map>

namespace llmsim {

/// The blocks of earlier prompts that one worker still holds. The least recently used go first.
class PrefixCache {
 public:
  /// How many of the first blocks are here.
  [[nodiscard]] std::size_t matching(std::span<const std::uint64_t> blocks) const;

  /// Adds or refreshes a prompt's blocks, and then keeps no more than `capacity`.
  void remember(std::span<const std::uint64_t> blocks, std::size_t capacity);

 private:
  std::list<std::uint64_t> by_age_;  ///< Newest first.
  std::unordered_map<std::uint64_t, std::list<std::uint64_t>::iterator> places_;
};

}  // namespace llmsim
