#include "replay/prefix_cache.hpp"

namespace llmsim {

std::size_t PrefixCache::matching(std::span<const std::uint64_t> blocks) const {
  std::size_t count = 0;
  while (count < blocks.size() && places_.contains(blocks[count])) ++count;
  return count;
}

void PrefixCache::remember(std::span<const std::uint64_t> blocks, std::size_t capacity) {
  // A block is of no use without those before it, so they count as newer.
  for (std::size_t i = blocks.size(); i-- > 0;) {
    const auto [place, added] = places_.try_emplace(blocks[i]);
    if (!added) by_age_.erase(place->second);
    place->second = by_age_.insert(by_age_.begin(), blocks[i]);
  }
  while (by_age_.size() > capacity) {
    places_.erase(by_age_.back());
    by_age_.pop_back();
  }
}

}  // namespace llmsim
