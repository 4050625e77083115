#pragma once

#include <functional>

#include "llmsim/progress.hpp"
#include "search/space.hpp"

namespace llmsim {

/// Checks a search, and calls `visit` with the space of each of its systems in turn. Throws
/// InputError.
void for_each_space(const ResolvedJob& resolved, const Search& search, const Progress& progress,
                    const std::function<void(const Space&)>& visit);

/// The same with all systems at once, each with its place among them, so that no thread waits while
/// one of them is in a step that cannot be shared. Returns the time that the visits took.
Time for_all_spaces(const ResolvedJob& resolved, const Search& search, const Progress& progress,
                    const std::function<void(std::size_t, const Space&)>& visit);

}  // namespace llmsim
